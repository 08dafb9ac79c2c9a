import { type Logger, pino } from "pino";
import type { Warning } from "../../engine/common/warning.js";

export type Log = Logger;

/** JSON lines on stderr, whose failure loses lines and stops nothing. */
export function openLog(): Log {
  return pino({ formatters: { level: (level) => ({ level }) } }, process.stderr);
}

export function warningsTo(log: Log): (warning: Warning) => void {
  return ({ code, message }) => log.warn({ code }, message);
}

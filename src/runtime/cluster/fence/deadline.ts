// The file in which an agent tells its watchdog, and the next agent, how long its tasks may run.
import { closeSync, constants, openSync, readFileSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../../../system/failures.js";

const WIDTH = 48;

/** In seconds of `os.uptime()`, which all processes share, nobody sets, and a suspended machine goes on counting. */
export interface Deadline {
  /** Until then, the agent is sure to be present. */
  heldUntil: number;
  pauseAt: number;
}

const fileIn = (workDir: string): string => join(workDir, "deadline");

export function readDeadline(workDir: string): Deadline | undefined {
  const text = tolerating(["ENOENT"], () => readFileSync(fileIn(workDir), "latin1"));
  const [heldUntil = 0, pauseAt = 0] = text?.split(" ", 2).map(Number) ?? [];
  return text ? { heldUntil, pauseAt } : undefined;
}

/** In place, which a full disk allows. It need not outlast a crash of the machine, since no task does. */
export function writeDeadline(workDir: string, { heldUntil, pauseAt }: Deadline): void {
  const descriptor = openSync(fileIn(workDir), constants.O_WRONLY | constants.O_CREAT, 0o600);
  try {
    writeSync(descriptor, `${heldUntil.toFixed(2)} ${pauseAt.toFixed(2)}`.padEnd(WIDTH));
  } finally {
    closeSync(descriptor);
  }
}

export function removeDeadline(workDir: string): void {
  rmSync(fileIn(workDir), { force: true });
}

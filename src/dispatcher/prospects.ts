// What the reasons for a wait say about its end.
import { type ErrorCode, FairlotError } from "../engine/errors.js";
import type { WaitReason, WaitReasonCode } from "../engine/scheduler/types.js";

type Codes = Partial<Record<WaitReasonCode, ErrorCode>>;

/** One of these is enough. */
const OF_LIMITS: Codes = {
  NEVER_FITS_QUEUE: "NEVER_FITS_QUEUE",
  NEVER_FITS_USER_LIMIT: "NEVER_FITS_USER_LIMIT",
  PARTITION_INACCESSIBLE: "NEVER_FITS_QUEUE",
};
/** These rule out only the agents that they count. */
const OF_AGENTS: Codes = {
  NEVER_FITS_AGENT: "NEVER_FITS_AGENT",
  EXCLUDED_BY_CONSTRAINTS: "NEVER_FITS_AGENT",
  NOT_PREFERRED: "NEVER_FITS_AGENT",
};

/** Whether agents that are yet to join, or to be activated, decide if it fits. */
export function awaitsAgents(reasons: readonly WaitReason[]): boolean {
  return reasons.some(({ code }) => code === "NO_AGENTS" || code === "AGENT_INACTIVE");
}

/** Undefined if the request can start once others have ended. */
export function whyNever(reasons: readonly WaitReason[]): FairlotError | undefined {
  const fitsNoAgent = reasons.every(({ code }) => code in OF_AGENTS);
  const cause = reasons.find(({ code }) => code in OF_LIMITS) ?? (fitsNoAgent ? reasons[0] : undefined);
  const code = cause && (OF_LIMITS[cause.code] ?? OF_AGENTS[cause.code]);
  return code && new FairlotError(code, reasons.map(({ message }) => message).join("; "), { cause });
}

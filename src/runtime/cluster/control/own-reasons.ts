import { show } from "../../../engine/checks.js";
import { HELD, waitingFor } from "../job-reasons.js";
import type { JobReason } from "../types.js";
import type { JobRun } from "./job-run.js";

const MOST_NAMED = 10;

/** Why a job's pending tasks are not even asked for, so that the scheduler cannot tell. */
export function ownReasonsOf(run: JobRun | undefined): JobReason[] {
  if (!run?.pending) return [];
  const reasons = [...run.awaited].slice(0, MOST_NAMED).map(waitingFor);
  const hold = run.isHeldByRestore ? "a restore has held it, since it may have run after the backup" : HELD.message;
  if (run.isHeld) reasons.unshift({ ...HELD, message: hold });
  const { count, retryAt } = run.delays;
  if (count > 0) {
    const seconds = Math.max(0, Math.ceil((retryAt - Date.now()) / 1000));
    reasons.push({ code: "RETRY_DELAY", message: `after a failure, its next retry is in ${seconds} s`, agents: 0 });
  }
  const avoided = run.avoidance.agentIds;
  if (avoided.length > 0) {
    const message = `it keeps off ${avoided.map((id) => show(id)).join(", ")} for now, since it has failed there`;
    reasons.push({ code: "AVOIDS_AGENTS", message, agents: avoided.length });
  }
  const { maxRunning: limit = Infinity } = run.record.request;
  if (run.placements.size < limit) return reasons;
  const message = `it may run ${limit} of its tasks at once (maxRunning)`;
  return [...reasons, { code: "MAX_RUNNING", message, agents: 0, limit, used: run.placements.size }];
}

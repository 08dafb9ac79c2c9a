import { checkFields, checkFinite, checkId, checkList, checkRecord, mismatch, show } from "../../checks.js";
import { checkPriority } from "../../scheduler/queue-checks.js";
import type { TraceJob } from "./types.js";

const JOB_FIELDS = ["id", "submitSeconds", "durationSeconds", "queue", "user", "priority", "asks"] as const;

/** The scheduler checks what is in the asks. */
export function checkTraceJob(job: unknown): TraceJob {
  const { id, submitSeconds, durationSeconds, queue, user, priority, asks } = checkFields("a job", job, JOB_FIELDS);
  checkId("a job's id", id);
  if (!Number.isFinite(submitSeconds)) checkFinite(`submitSeconds of job ${show(id)}`, submitSeconds);
  if (!Number.isFinite(durationSeconds) || (durationSeconds as number) < 0) {
    mismatch(`durationSeconds of job ${show(id)}`, "a finite number of 0 or more", durationSeconds);
  }
  if (queue !== undefined) checkId("a job's queue", queue);
  if (user !== undefined) checkId("a job's user", user);
  if (priority !== undefined) checkPriority("priority", priority);
  checkList("a job's asks", asks, (ask) => checkRecord("an ask", ask));
  return job as TraceJob;
}

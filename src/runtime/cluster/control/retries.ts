// Which ends of an attempt count against a task, and whether it runs again.
import type { StopCause, TaskRecord } from "../records.js";
import type { Attempt } from "../types.js";

/** Losses are not the job's fault, unless it is what takes machines down. */
const MOST_LOSSES = 10;
const ATTEMPTS_KEPT = 10;

const STOPS: Partial<Record<StopCause, Partial<Attempt>>> = {
  preemption: { reason: "REASON_PREEMPTED", message: "it was preempted for a queue within its guarantee" },
  gang: { reason: "REASON_GANG_STOPPED", message: "it was stopped with the rest of its gang" },
};

export function afterAttempt(stored: TaskRecord, report: Attempt, stop: StopCause | undefined): TaskRecord {
  const task = { ...stored.task, ...report, ...(stop && report.state === "TASK_KILLED" && STOPS[stop]) };
  if (stop || report.state === "TASK_FINISHED") return { ...stored, task };
  // An agent lacks room only if it has changed since the scheduler last heard of it.
  const isLost = report.state === "TASK_LOST" || report.reason === "REASON_INSUFFICIENT_RESOURCES";
  return { task, failures: stored.failures + Number(!isLost), losses: stored.losses + Number(isLost) };
}

export function mayRunAgain({ task, failures, losses }: TaskRecord, retries: number): boolean {
  return task.state !== "TASK_FINISHED" && failures <= retries && losses <= MOST_LOSSES;
}

export function requeued(stored: TaskRecord): TaskRecord {
  const { index, earlier, ...ended } = stored.task;
  const kept = [...earlier, ended].slice(-ATTEMPTS_KEPT);
  return { ...stored, task: { index, attempt: ended.attempt + 1, state: "TASK_PENDING", earlier: kept } };
}

// How jobs and their tasks ended, in the words of `fairlot run`.
import { CAN_NEVER_START } from "../../runtime/cluster/dependencies.js";
import type { Attempt, Job, JobState, JobTask } from "../../runtime/cluster/index.js";

export interface JobReport {
  id: string;
  queue: string;
  user: string;
  state: JobState;
  message: string | undefined;
  tasks: JobTask[];
}

/** A job that was given up, for that cause, has failed. */
export function reportOf({ id, queue, user, state, message, tasks }: Job, cause: string | undefined): JobReport {
  if (cause === undefined) return { id, queue, user, state, message, tasks };
  const refused = { state: "TASK_ERROR", reason: "REASON_INSUFFICIENT_RESOURCES", message: cause } as const;
  const blamed = tasks.map((task) => (task.agentId === undefined ? { ...task, ...refused } : task));
  return { id, queue, user, state: "JOB_FAILED", message: cause, tasks: blamed };
}

/** A job that it waited for ended in another way. That is no failure of its own. */
export function isSkipped({ state, message }: JobReport): boolean {
  return state === "JOB_KILLED" && message?.startsWith(CAN_NEVER_START) === true;
}

export function taskName(id: string, count: number, index: number): string {
  return count > 1 ? `${id}[${index}]` : id;
}

export function hasFailed({ state }: Attempt): boolean {
  return state === "TASK_FAILED" || state === "TASK_ERROR" || state === "TASK_LOST";
}

/** Such as `finished`, `failed` or `killed`. */
export function stateWord(attempt: Attempt): string {
  return hasFailed(attempt) ? "failed" : attempt.state.replace("TASK_", "").toLowerCase();
}

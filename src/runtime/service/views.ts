// The cluster's objects, as they travel.
import { progressOf } from "../cluster/job.js";
import { SHOWN_FIELDS } from "../cluster/job-spec.js";
import type { ClusterAgent, Job, JobState, JobTask } from "../cluster/types.js";
import type { QueueNode } from "../../engine/scheduler/types.js";
import { pick } from "../schema.js";
import type * as api from "./api.js";
import { actsFor } from "./auth.js";

/** What other users do not see of an attempt. A message may quote the program or the folder; its `reason` does not. */
const PRIVATE = { message: undefined, sandboxPath: undefined, stdoutPath: undefined, stderrPath: undefined };

export function summaryOf(job: Job, caller: api.Caller): api.JobSummary {
  const { id, state, held, submittedAt, finishedAt } = job;
  const { taskStates, whereabouts } = progressOf(job);
  const { command, message }: Partial<Job> = actsFor(caller, job.user) ? job : {};
  const description = { command, resources: String(job.resources), ...pick(job, SHOWN_FIELDS) };
  return { id, state, message, ...description, held, submittedAt, ...whereabouts, finishedAt, taskStates };
}

export function jobView(job: Job, caller: api.Caller): api.JobView {
  return { ...summaryOf(job, caller), tasks: actsFor(caller, job.user) ? job.tasks : job.tasks.map(publicTask) };
}

function publicTask(task: JobTask): JobTask {
  return { ...task, ...PRIVATE, earlier: task.earlier.map((attempt) => ({ ...attempt, ...PRIVATE })) };
}

export function countByState(jobs: readonly Job[]): Record<JobState, number> {
  const counts = { JOB_PENDING: 0, JOB_RUNNING: 0, JOB_FINISHED: 0, JOB_FAILED: 0, JOB_KILLED: 0 };
  for (const { state } of jobs) counts[state]++;
  return counts;
}

export function queueView(node: QueueNode): api.QueueView {
  return {
    ...node,
    guarantee: node.guarantee.quantities(),
    maximum: node.maximum.quantities(),
    used: node.used.quantities(),
    pending: node.pending.quantities(),
    users: node.users.map((user) => ({ ...user, used: user.used.quantities(), limit: user.limit.quantities() })),
    children: node.children.map(queueView),
  };
}

export function agentView(agent: ClusterAgent): api.AgentView {
  return { ...agent, total: agent.total.quantities(), used: agent.used.quantities() };
}

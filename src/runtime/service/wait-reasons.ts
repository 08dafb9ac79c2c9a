import { setTimeout as sleep } from "node:timers/promises";
import type { OpenCluster } from "../cluster/cluster.js";
import { askFirstReasons, askStarts } from "../cluster/leader-queries.js";
import type { JobSummary, JobsQuery } from "./api.js";

/** Each reason takes the leader a look at every agent. */
const MOST_EXPLAINED = 100;
const PATIENCE_MS = 3000;

/** Jobs can be listed without a leader, and then have no reasons and no starts. */
export async function withWaits(cluster: OpenCluster, jobs: JobSummary[], query: JobsQuery): Promise<JobSummary[]> {
  const ids = jobs.flatMap(({ id, taskStates }) => (taskStates.TASK_PENDING ? id : [])).slice(0, MOST_EXPLAINED);
  if (ids.length === 0) return jobs;
  const [reasons, starts] = await Promise.all([
    query.reasons === "true" ? ifInTime(askFirstReasons(cluster.store, ids, () => cluster.countAgents())) : undefined,
    query.forecast === "true" ? ifInTime(askStarts(cluster.store, ids)) : undefined,
  ]);
  return jobs.map((job) => ({ ...job, reason: reasons?.get(job.id), startsAt: starts?.get(job.id) }));
}

/** For what an answer can do without. */
export function ifInTime<T>(asked: Promise<T>): Promise<T | undefined> {
  return Promise.race([asked.catch(() => undefined), sleep(PATIENCE_MS, undefined, { ref: false })]);
}

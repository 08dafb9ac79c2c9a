import { setTimeout as sleep } from "node:timers/promises";
import type { OpenCluster } from "../cluster/cluster.js";
import { askFirstReasons } from "../cluster/leader-queries.js";
import type { JobSummary } from "./api.js";

/** Each reason takes the leader a look at every agent. */
const MOST_EXPLAINED = 100;
const PATIENCE_MS = 3000;

/** Jobs can be listed without a leader, and then have no reasons. */
export async function withReasons(cluster: OpenCluster, jobs: JobSummary[]): Promise<JobSummary[]> {
  const ids = jobs.flatMap(({ id, taskStates }) => (taskStates.TASK_PENDING ? id : [])).slice(0, MOST_EXPLAINED);
  if (ids.length === 0) return jobs;
  const asked = askFirstReasons(cluster.store, ids, () => cluster.countAgents()).catch(() => undefined);
  const reasons = await Promise.race([asked, sleep(PATIENCE_MS, undefined, { ref: false })]);
  return jobs.map((job) => ({ ...job, reason: reasons?.get(job.id) }));
}

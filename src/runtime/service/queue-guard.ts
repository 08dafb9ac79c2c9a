import type { OpenCluster } from "../cluster/cluster.js";
import { type Privileges, whyForbidden } from "../cluster/queue-access.js";
import type { Caller } from "./api.js";
import { forbidden } from "./auth.js";

/** For a submission, and for a change of a job's queue or priority. */
export function checkQueueAccess(
  cluster: OpenCluster,
  caller: Caller,
  job: Privileges & { queue?: string | undefined },
): void {
  const problem = caller.admin ? undefined : whyForbidden(cluster.accessTo(job.queue), caller.user, job);
  if (problem !== undefined) throw forbidden(problem);
}

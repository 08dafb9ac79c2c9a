import { blame, type Place } from "../../files/input-error.js";
import { FairlotError, type SchedulerSettings } from "../../index.js";
import { Admission } from "../../runtime/cluster/admission.js";
import type { JobSpec } from "../../runtime/cluster/index.js";
import { checkJob } from "../../runtime/cluster/job-request.js";
import { checkPolicy } from "../../runtime/cluster/policy.js";
import { withRunTime } from "../../runtime/cluster/run-time.js";

/** Tries all the jobs first, since the cluster would refuse one only after it had taken the others. */
export function checkAdmission(
  settings: SchedulerSettings,
  jobs: readonly JobSpec[],
  placeOf: (index: number, field: keyof JobSpec) => Place,
): void {
  const admission = new Admission(Infinity);
  try {
    admission.propose(checkPolicy(settings));
    for (const [index, job] of jobs.entries()) {
      try {
        const request = checkJob(job);
        admission.admit(withRunTime(request, admission.accessTo(request.queue)).request);
      } catch (error) {
        if (!(error instanceof FairlotError)) throw error;
        const field = error.code === "INVALID_RESOURCES" ? "resources" : "queue";
        throw blame(error, placeOf(index, error.path[0] === "timeoutSeconds" ? "timeoutSeconds" : field));
      }
    }
  } finally {
    admission.close();
  }
}

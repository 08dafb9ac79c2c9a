import type { JobSpec } from "../../runtime/cluster/index.js";
import { applicationOf, checkJob } from "../../runtime/cluster/job-request.js";
import { blame, type Place } from "../../files/input-error.js";
import { createSchedulerSync, FairlotError, type SchedulerSettings } from "../../index.js";

/** Submits the jobs to a scheduler without agents. The cluster would refuse one only after it had taken the others. */
export function checkAdmission(
  settings: SchedulerSettings,
  jobs: readonly JobSpec[],
  placeOf: (index: number, field: keyof JobSpec) => Place,
): void {
  const scheduler = createSchedulerSync({ ...settings, onWarning: () => undefined });
  try {
    for (const [index, job] of jobs.entries()) {
      try {
        const request = checkJob(job);
        scheduler.submit(applicationOf(request, request.queue));
      } catch (error) {
        if (!(error instanceof FairlotError)) throw error;
        const refusal = new FairlotError(error.code, error.message.replace('ask "default"', "the job"));
        throw blame(refusal, placeOf(index, error.code === "INVALID_RESOURCES" ? "resources" : "queue"));
      }
    }
  } finally {
    scheduler.close();
  }
}

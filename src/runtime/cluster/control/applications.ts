import type { SchedulerSync } from "../../../engine/scheduler/types.js";
import { applicationOf, askOf } from "../job-request.js";
import { ALREADY_ACCEPTED } from "../job-scheduler.js";
import type { JobRun } from "./job-run.js";

/**
 * Keeps the scheduler's applications in step with the jobs. One that is held, or waits for another, is left out while
 * nothing of it runs, or it would take one of its queue's `maxActiveApplications`, perhaps from the job that it waits for.
 */
export class Applications {
  readonly #entered = new Set<JobRun>();

  constructor(private readonly scheduler: SchedulerSync) {}

  /** Whether the scheduler has it afterwards. */
  review(run: JobRun): boolean {
    if (run.isBlocked && run.placements.size === 0) this.remove(run);
    else if (!this.#entered.has(run)) {
      this.scheduler.submit({ ...applicationOf(run.record.request, run.record.queue), ...ALREADY_ACCEPTED });
      this.#entered.add(run);
    }
    return this.#entered.has(run);
  }

  want(run: JobRun, count: number): void {
    if (this.review(run)) this.scheduler.ask(run.id, [askOf(run.record.request, count)], ALREADY_ACCEPTED);
  }

  /** Its containers go with it. */
  remove(run: JobRun): void {
    if (this.#entered.delete(run)) this.scheduler.finish(run.id);
  }
}

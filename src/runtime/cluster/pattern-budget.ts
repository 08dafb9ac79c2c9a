import { limitExceeded, show } from "../../engine/checks.js";
import type { JobRequest } from "./job-request.js";
import { patternCost } from "./pattern-cost.js";

/** A few seconds' work, and enough for a short pattern in each of 100,000 jobs. */
const MOST_STEPS = 3_000_000;

/** Bounds the patterns of each user's open jobs, since a server that starts or takes the lead compiles them all at once. */
export class PatternBudget {
  readonly #byJob = new Map<string, { user: string; steps: number }>();
  readonly #byUser = new Map<string, number>();

  check(request: JobRequest): void {
    const steps = stepsOf(request);
    if (steps === 0 || steps + this.#stepsOf(request.user) <= MOST_STEPS) return;
    const problem = `the patterns of the open jobs of ${show(request.user)} would take more than ${MOST_STEPS} steps`;
    limitExceeded(`${problem}; try again when some have ended, or submit one job with a count`, { limit: MOST_STEPS });
  }

  add(request: JobRequest): void {
    const [{ id, user }, steps] = [request, stepsOf(request)];
    if (steps === 0) return;
    this.#byJob.set(id, { user, steps });
    this.#byUser.set(user, this.#stepsOf(user) + steps);
  }

  remove(jobId: string): void {
    const job = this.#byJob.get(jobId);
    if (!job) return;
    this.#byJob.delete(jobId);
    const rest = this.#stepsOf(job.user) - job.steps;
    if (rest > 0) this.#byUser.set(job.user, rest);
    else this.#byUser.delete(job.user);
  }

  #stepsOf(user: string): number {
    return this.#byUser.get(user) ?? 0;
  }
}

function stepsOf({ constraints = [] }: JobRequest): number {
  const patterns = constraints
    .flat()
    .flatMap((each) => ("matches" in each ? each.matches : "notMatches" in each ? each.notMatches : []));
  // One that was stored before there was a limit may cost Infinity, which could not be taken off again.
  return patterns.reduce((sum, pattern) => sum + Math.min(patternCost(pattern), MOST_STEPS), 0);
}

// The jobs that a job waits for.
import { show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import type { JobProgress } from "./job.js";
import type { JobRequest } from "./job-request.js";
import type { Dependency } from "./records.js";
import type { JobState } from "./types.js";

export const CONDITIONS = ["after", "afterFailure", "afterAny"] as const;
export type Condition = (typeof CONDITIONS)[number];

const VERBS: Record<Condition, string> = { after: "succeed", afterFailure: "fail", afterAny: "end" };

export function awaitedIdsOf(job: Partial<Record<Condition, readonly string[] | undefined>>): string[] {
  return CONDITIONS.flatMap((on) => job[on] ?? []);
}

/** Each must be there already, so no jobs can wait for each other. */
export function bindDependencies(request: JobRequest, find: (id: string) => JobProgress | undefined): Dependency[] {
  return CONDITIONS.flatMap((on) =>
    [...new Set(request[on])].map((id): Dependency => {
      const other = find(id);
      if (other) return { id, token: other.record.token, on, ...(other.outcome && { state: other.outcome.state }) };
      const message = `there is no job ${show(id)} to wait for; submit it first`;
      throw new FairlotError("INVALID_ARGUMENT", message, { path: [on] });
    }),
  );
}

/** A job that was killed has not succeeded, so it counts as failed. */
export function isMet({ on }: Dependency, end: JobState): boolean {
  return on === "afterAny" || (on === "after") === (end === "JOB_FINISHED");
}

/** How the message begins of a job that is ended because a condition is not met. */
export const CAN_NEVER_START = "it can never start";

export function describeWait({ id, on }: Dependency): string {
  return `it waits for job ${show(id)} to ${VERBS[on]}`;
}

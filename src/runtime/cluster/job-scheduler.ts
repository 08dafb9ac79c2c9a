// A scheduler for jobs. A job is an application with one ask, and its tasks are containers.
import { DirectChannel } from "../../engine/kernel/direct-channel.js";
import { openSchedulerSync } from "../../engine/scheduler/create.js";
import type { SchedulerOptions } from "../../engine/scheduler/option-types.js";
import type { SchedulerSync } from "../../engine/scheduler/types.js";
import type { Vocabulary } from "../../engine/scheduler/vocabulary.js";

const JOB_VOCABULARY: Vocabulary = { application: "job", ask: () => "the job", asksOtherThan: () => "other jobs" };

/** For jobs that were accepted under earlier settings, or by a server that had yet to hear of the others. */
export const ALREADY_ACCEPTED = { alreadyAccepted: true } as const;

export function createJobScheduler(options: SchedulerOptions): SchedulerSync {
  return openSchedulerSync(new DirectChannel(), options, JOB_VOCABULARY);
}

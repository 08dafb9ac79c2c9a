import type { QueueOptions, SchedulerSettings } from "../../scheduler/option-types.js";
import type { SchedulerSync } from "../../scheduler/types.js";

const OPEN = { maxApplications: undefined, maximumAllocation: undefined, stopped: undefined };
const UNLIMITED = { maxApplications: Infinity, maximumAllocation: "" };

/** Runs the action without what refuses a submission, for jobs that were accepted under earlier settings. */
export function leniently<T>(scheduler: SchedulerSync, settings: SchedulerSettings, action: () => T): T {
  const {
    queues,
    maxApplications = UNLIMITED.maxApplications,
    maximumAllocation = UNLIMITED.maximumAllocation,
  } = settings;
  scheduler.configure({ ...UNLIMITED, queues: queues && lenientQueues(queues) });
  try {
    return action();
  } finally {
    scheduler.configure({ queues, maxApplications, maximumAllocation });
  }
}

function lenientQueues(queues: Readonly<Record<string, QueueOptions>>): Record<string, QueueOptions> {
  const entries = Object.entries(queues).map(([name, queue]): [string, QueueOptions] => [
    name,
    { ...queue, ...OPEN, queues: queue.queues && lenientQueues(queue.queues) },
  ]);
  return Object.fromEntries(entries);
}

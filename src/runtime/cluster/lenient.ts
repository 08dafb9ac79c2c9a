// For jobs that were accepted under earlier settings, or by a server that had yet to hear of the others.
import type { QueueOptions } from "../../engine/scheduler/option-types.js";
import type { SchedulerSync } from "../../engine/scheduler/types.js";
import type { Policy } from "./policy.js";

const OPEN = {
  maxApplications: undefined,
  maximumAllocation: undefined,
  stopped: undefined,
  accessiblePartitions: "*",
} as const;

/** Runs the action, and if that is refused, again without limits. */
export function leniently(scheduler: SchedulerSync, policy: Policy, action: () => void): void {
  try {
    action();
  } catch {
    withoutLimits(scheduler, policy, action);
  }
}

/** Runs the action without what refuses a submission. */
export function withoutLimits(scheduler: SchedulerSync, policy: Policy, action: () => void): void {
  const { queues, maxApplications, maximumAllocation } = policy;
  scheduler.configure({ maxApplications: Infinity, maximumAllocation: "", queues: lenientQueues(queues) });
  try {
    action();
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

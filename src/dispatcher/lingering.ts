// An idle flow may keep its application only where that changes no decision.
import type { Queue, Queues } from "../engine/scheduler/queue-checks.js";
import type { Settings } from "../engine/scheduler/settings.js";

function isAny(queues: Queues | undefined, holds: (queue: Queue) => boolean): boolean {
  const holdsWithin = (queue: Queue): boolean =>
    holds(queue) || (queue.template !== undefined && holds(queue.template)) || isAny(queue.queues, holds);
  return Object.values(queues ?? {}).some(holdsWithin);
}

function limitsUsers({ userLimitFactor = Infinity, minimumUserPercent = 100 }: Queue): boolean {
  return userLimitFactor < Infinity || minimumUserPercent < 100;
}

/** An idle application counts as an active one, and its made leaf takes a part of the others' guarantees. */
export function allowsLingering({ queues, preemption = false, calculator = "exact" }: Settings): boolean {
  if (isAny(queues, ({ maxActiveApplications = Infinity }) => maxActiveApplications < Infinity)) return false;
  if (!isAny(queues, ({ template }) => template !== undefined)) return true;
  return preemption === false && calculator === "exact" && !isAny(queues, limitsUsers);
}

// What a partition carries from one call of schedule() to the next.
import { idleLeavesOf } from "./made-leaves.js";
import { isLeaf, subtreeOf } from "./queues.js";

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

export function historyOf({ histories }, label) {
  if (!histories.has(label)) {
    histories.set(label, {
      turns: new Map(),
      holds: [],
      claims: [],
      runTimes: [],
      endings: 0,
      endlessBefore: -Infinity,
    });
  }
  return histories.get(label);
}

/** Of a queue. `usage` is above its siblings' level, `served` is what its children's level will rise by. */
export function turnOf({ turns }, path) {
  if (!turns.has(path))
    turns.set(path, {
      usage: 0,
      unservedMs: 0,
      longRunMs: 0,
      served: 0,
      heldMs: 0,
      endedAt: -Infinity,
      users: new Map(),
    });
  return turns.get(path);
}

export function userTurnOf(history, path, user) {
  const { users } = turnOf(history, path);
  if (!users.has(user)) users.set(user, { usage: 0, unservedMs: 0, longRunMs: 0 });
  return users.get(user);
}

/** It has been passed over for so long that it gets one turn whatever its usage. */
export const isStarved = ({ unservedMs }) => unservedMs === Infinity;

export const medianRunTime = ({ runTimes }) => runTimes.toSorted((a, b) => a - b)[runTimes.length >> 1] ?? 0;

export const isFair = (queue) => isLeaf(queue) && queue.order !== "fifo";

/** Call after the queues have changed. */
export function forgetQueues({ histories, root }) {
  const queues = new Map(
    subtreeOf(root)
      .flatMap((queue) => [queue, ...idleLeavesOf(queue)])
      .map((queue) => [queue.path, queue]),
  );
  for (const { turns } of histories.values()) {
    for (const [path, { users }] of turns) {
      if (!queues.has(path)) turns.delete(path);
      else if (!isFair(queues.get(path))) users.clear();
    }
  }
}

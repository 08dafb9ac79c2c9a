import { checkWord, compareText } from "../checks.js";
import * as wire from "../generated/scheduler.js";
import type { Outcome } from "../kernel/channel.js";
import type { SchedulerLink } from "./link.js";
import type { QueueNode } from "./types.js";

export function toQueueNode({ users, children, ...own }: wire.QueueState): QueueNode {
  return {
    ...own,
    activeUsers: users.filter((user) => user.active).length,
    users: users.sort((a, b) => compareText(a.user, b.user)),
    children: children.map(toQueueNode),
  };
}

export function queueTree(link: SchedulerLink, name: unknown = ""): Outcome<QueueNode> {
  return wire.readQueues(link, { partition: checkWord("a partition", name) }, toQueueNode);
}

import { checkWord, compareText } from "../checks.js";
import type { Outcome } from "../kernel/channel.js";
import { QueueOp } from "../kernel/queue-protocol.js";
import type { Results } from "../kernel/results.js";
import { type Resources, resourcesWith } from "../resources/resources.js";
import type { SchedulerLink } from "./link.js";
import type { QueueNode } from "./types.js";

/** The result of ReadQueues. */
export function readQueue(link: SchedulerLink, results: Results): QueueNode {
  const read = (): Resources => resourcesWith(link.readQuantities(results));
  const sizes = { path: link.readItem(results), guarantee: read(), maximum: read(), used: read(), pending: read() };
  const applications = { active: results.next(), pending: results.next() };
  const users = results.list(() => ({
    user: link.readItem(results),
    active: results.flag(),
    used: read(),
    limit: read(),
  }));
  return {
    ...sizes,
    applications,
    activeUsers: users.filter((user) => user.active).length,
    users: users.sort((a, b) => compareText(a.user, b.user)),
    children: results.list(() => readQueue(link, results)),
  };
}

export function queueTree(link: SchedulerLink, name: unknown = ""): Outcome<QueueNode> {
  const partition = link.partition(checkWord("a partition", name));
  link.beginQueueOp(QueueOp.ReadQueues).push(partition).end();
  return link.channel.call((results) => readQueue(link, results));
}

// The look-ups that a command starts with. Each rejects the command if it finds nothing.
import { NotALeaf, UnknownAgent, UnknownApplication, UnknownQueue, reject } from "../../generated/scheduler";
import { Application, applications } from "../state/application";
import { Ask } from "../state/ask";
import { Container } from "../state/container";
import { Queue, queues } from "../state/queue";
import { QueueAgent, queueAgents } from "../state/queue-agent";

export function knownAgent(slot: i32): QueueAgent | null {
  const agent = queueAgents.find(slot);
  if (agent === null) reject(new UnknownAgent());
  return agent;
}

export function knownApplication(slot: i32): Application | null {
  const application = applications.find(slot);
  if (application === null) reject(new UnknownApplication());
  return application;
}

export function knownLeaf(alias: i32): Queue | null {
  const queue = queues.find(alias);
  if (queue !== null && queue.isLeaf) return queue;
  const leaves = queues.all.filter((each: Queue): bool => each.isLeaf).map<i32>((leaf: Queue): i32 => leaf.path);
  if (queue === null) reject(new UnknownQueue(alias, leaves));
  else reject(new NotALeaf(queue.path));
  return null;
}

/** In order, and without those of reservations. */
export function idsOf(ended: Array<Container>): Array<f64> {
  return ended
    .filter((each: Container): bool => !each.isReserved)
    .map<f64>((each: Container): f64 => each.id)
    .sort();
}

/** It rejects nothing. */
export function findAskOf(slot: i32, id: i32): Ask | null {
  const application = applications.find(slot);
  return application === null ? null : application.findAsk(id);
}

// The look-ups that a command starts with. Each rejects the command if it finds nothing.
import { MAX_MADE_LEAVES } from "../../../src/engine/kernel/constants";
import {
  LeafName,
  NotALeaf,
  TooManyQueues,
  UnknownAgent,
  UnknownApplication,
  UnknownQueue,
  reject,
} from "../../generated/scheduler";
import { draftLeaf } from "../ledger/made-leaves";
import { Application, applications } from "../state/application";
import { Ask } from "../state/ask";
import { Container } from "../state/container";
import { Queue, queues } from "../state/queue";
import { QueueAgent, queueAgents } from "../state/queue-agent";

/** More than a message has room for. */
const MOST_CHOICES = 32;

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

/** It may be one that is yet to be made: see `enterLeaf`. */
export function knownLeaf(name: LeafName): Queue | null {
  let queue = name.isDefault ? queues.findOnlyLeaf() : null;
  if (queue === null) queue = queues.find(name.path);
  if (queue === null) queue = queues.find(name.alias);
  if (queue === null) queue = queues.findLeafNamed(name.alias);
  return queue === null ? newLeaf(name.path, name.parent) : asLeaf(queue, name.path);
}

export function asLeaf(queue: Queue | null, path: i32): Queue | null {
  if (queue !== null && queue.isLeaf) return queue;
  if (queue === null) reject(listChoices(queues.root, new UnknownQueue(path, [], [])));
  else reject(new NotALeaf(queue.path));
  return null;
}

export function newLeaf(path: i32, parentPath: i32): Queue | null {
  const parent = queues.find(parentPath);
  if (parent === null || parent.template === null) return asLeaf(null, path);
  if (queues.made < MAX_MADE_LEAVES) return draftLeaf(path, parent.template!);
  reject(new TooManyQueues(MAX_MADE_LEAVES, true));
  return null;
}

function listChoices(queue: Queue, unknown: UnknownQueue): UnknownQueue {
  if (queue.isLeaf) unknown.leaves.push(queue.path);
  if (queue.template !== null) unknown.templates.push(queue.path);
  for (let i = 0; i < queue.children.length && unknown.leaves.length + unknown.templates.length < MOST_CHOICES; i++)
    listChoices(queue.children[i], unknown);
  return unknown;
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

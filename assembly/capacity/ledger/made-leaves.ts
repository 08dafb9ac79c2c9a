// The leaves that are made from templates: they come with their first application, and go after their last.
import { NONE } from "../../../src/engine/kernel/constants";
import { marks } from "../state/marks";
import { partitionsInOrder } from "../state/partition";
import { Queue, Template, queues } from "../state/queue";

/** How many idle leaves of one template keep their usage past a minute. */
const MOST_IDLE_LEAVES = 4096;

/** It is not in the tree until `enterLeaf`, so that a call can still be refused. */
export function draftLeaf(path: i32, template: Template): Queue {
  const leaf = new Queue(path, template.rules, template.order, template.parent);
  leaf.madeFrom = template;
  return leaf;
}

/** Call before a leaf gets an application. One that is new, or was idle, goes behind its equals. */
export function enterLeaf(leaf: Queue): void {
  if (leaf.index !== NONE) {
    if (leaf.isHidden) noteLeafTurn(leaf);
    return;
  }
  leaf.madeFrom!.append(leaf);
  queues.made++;
  addQueue(leaf);
}

/** Equal leaves take turns, or the first of a thousand would be served until its usage is next counted. */
export function noteLeafTurn(leaf: Queue): void {
  leaf.madeFrom!.unlink(leaf);
  leaf.madeFrom!.append(leaf);
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].branchOf(leaf).markStale();
}

/** Call when a made leaf has gained an application, or with -1 has lost one. */
export function countApplication(leaf: Queue, change: i32): void {
  const template = leaf.madeFrom!;
  template.submitted += change;
  if (leaf.applications.length !== i32(change > 0)) return;
  template.leavesInUse += change;
  marks.hasNews = true;
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].noteRecount(template);
  if (change > 0) return;
  // Its usage outlasts its applications, or a tenant could shed that by going idle for an instant.
  if (owesAnything(leaf)) noteLeafTurn(leaf);
  else dropLeaf(leaf);
}

/** Call after usage has been counted. Drops the idle leaves that have none left, and too many others, oldest first. */
export function dropSettledLeaves(): void {
  if (queues.made === 0) return;
  const all = queues.all.toArray();
  for (let i = 0; i < all.length; i++) if (all[i].template !== null) dropSettledOf(all[i].template!);
}

function dropSettledOf(template: Template): void {
  const idle = new Array<Queue>(0);
  for (let leaf = template.first; leaf !== null; leaf = leaf!.later) if (leaf.isHidden) idle.push(leaf);
  let kept = 0;
  for (let i = idle.length - 1; i >= 0; i--) {
    for (let j = 0; j < partitionsInOrder.length; j++) partitionsInOrder[j].branchOf(idle[i]).heldMs = 0;
    if (!owesAnything(idle[i]) || ++kept > MOST_IDLE_LEAVES) dropLeaf(idle[i]);
  }
}

function owesAnything(leaf: Queue): bool {
  for (let i = 0; i < partitionsInOrder.length; i++) if (partitionsInOrder[i].branchOf(leaf).owesAnything) return true;
  return false;
}

export function dropLeaf(leaf: Queue): void {
  removeQueue(leaf);
  unmake(leaf);
}

/** It no longer counts as its template's. */
export function unmake(leaf: Queue): void {
  const template = leaf.madeFrom!;
  template.unlink(leaf);
  template.submitted -= leaf.applications.length;
  template.leavesInUse -= i32(leaf.applications.length > 0);
  queues.made--;
}

export function addQueue(queue: Queue): void {
  queues.add(queue);
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].addBranch(queue);
}

/** It must have no applications, and nothing below it. */
export function removeQueue(queue: Queue): void {
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].removeBranch(queue);
  queues.remove(queue);
}

// The leaves that are made from templates. Those in use follow their parent's named children, by their last turns.
// There are never so many here that their count is rounded, or that an idle one is dropped to make room.
import { without } from "./amounts.js";
import { makeLeaf, pathBelow, subtreeOf } from "./queues.js";

export function noteLeafTurn(leaf) {
  if (leaf.isMade) leaf.parent.children = [...without(leaf.parent.children, leaf), leaf];
}

/** Call before it gets an application. */
export function enterLeaf(state, leaf) {
  if (!leaf.isMade || leaf.applications.length > 0) return;
  const { parent } = leaf;
  state.note(parent.idle.includes(leaf.name) ? "leafCameBack" : "leafMade");
  parent.idle = without(parent.idle, leaf.name);
  noteLeafTurn(leaf);
}

/** Call after it has lost an application. */
export function leaveLeaf(state, leaf) {
  if (!leaf.isMade || leaf.applications.length > 0) return;
  leaf.parent.children = without(leaf.parent.children, leaf);
  keepIfOwing(state, leaf.parent, leaf.name);
}

function keepIfOwing({ histories }, parent, name) {
  const path = pathBelow(parent, name);
  const hasUsage = ({ usage, unservedMs, longRunMs }) => usage !== 0 || unservedMs !== 0 || longRunMs !== 0;
  const owes = (turn) => turn && (turn.heldMs > 0 || [turn, ...turn.users.values()].some(hasUsage));
  if ([...histories.values()].some(({ turns }) => owes(turns.get(path)))) parent.idle.push(name);
  else for (const { turns } of histories.values()) turns.delete(path);
}

/** Call after usage has been counted. */
export function dropSettledLeaves(state) {
  for (const parent of subtreeOf(state.root)) {
    for (const name of parent.idle.splice(0)) {
      const turns = [...state.histories.values()].map((history) => history.turns.get(pathBelow(parent, name)));
      for (const turn of turns) if (turn) turn.heldMs = 0;
      keepIfOwing(state, parent, name);
    }
  }
}

export const idleLeavesOf = (parent) => parent.idle.map((name) => makeLeaf(parent, name));

/** Gives a new tree the leaves of the old one that it still has a template for, and does not name. */
export function carryOver(oldRoot, root) {
  const olds = new Map(subtreeOf(oldRoot).map((queue) => [queue.path, queue]));
  for (const parent of subtreeOf(root)) {
    const old = olds.get(parent.path);
    if (!old || !parent.own.template) continue;
    const isUnnamed = (name) => !Object.hasOwn(parent.own.queues ?? {}, name);
    const made = old.children.filter(({ isMade, name }) => isMade && isUnnamed(name));
    parent.children.push(...made.map(({ name }) => makeLeaf(parent, name)));
    parent.idle = old.idle.filter(isUnnamed);
  }
}

// A node's children in order: a treap whose nodes are also a linked list. Its shape affects speed only, never the order.
import { areSameBits } from "../../collections/vectors";
import { Node } from "./node";

export function insertChild(parent: Node, node: Node): void {
  let up: Node | null = null;
  let previous: Node | null = null;
  for (let other = parent.topChild; other !== null;) {
    up = other;
    if (other.precedes(node)) previous = other;
    other = previous === other ? other.right : other.left;
  }
  node.up = up;
  node.left = node.right = null;
  if (up === null) parent.topChild = node;
  else if (up === previous) up.right = node;
  else up.left = node;

  const next = previous === null ? parent.firstChild : previous.next;
  link(parent, previous, node);
  link(parent, node, next);
  for (; up !== null && up.heapPriority < node.heapPriority; up = node.up) rotateUp(parent, node, up);
  sumUp(node);
  sumUpFrom(up);
}

export function removeChild(parent: Node, node: Node): void {
  const above = node.up;
  for (
    let left = node.left, right = node.right;
    left !== null && right !== null;
    left = node.left, right = node.right
  ) {
    rotateUp(parent, left.heapPriority > right.heapPriority ? left : right, node);
  }
  replace(parent, node, node.left !== null ? node.left : node.right);
  for (let risen = node.up; risen !== above; risen = risen!.up) sumUp(risen!);
  sumUpFrom(above);
  link(parent, node.previous, node.next);
  node.up = node.left = node.right = node.previous = node.next = null;
}

/** Call after the node's rank or summary may have changed. */
export function updateChild(parent: Node, node: Node): void {
  const previous = node.previous;
  const next = node.next;
  if ((next === null || !next.precedes(node)) && (previous === null || !node.precedes(previous)))
    return sumUpFrom(node);
  removeChild(parent, node);
  insertChild(parent, node);
}

function link(parent: Node, previous: Node | null, next: Node | null): void {
  if (previous === null) parent.firstChild = next;
  else previous.next = next;
  if (next !== null) next.previous = previous;
}

function replace(parent: Node, node: Node, by: Node | null): void {
  const up = node.up;
  if (up === null) parent.topChild = by;
  else if (up.left === node) up.left = by;
  else up.right = by;
  if (by !== null) by.up = up;
}

/** It leaves the risen node's summary to the caller. */
function rotateUp(parent: Node, node: Node, above: Node): void {
  let inner: Node | null;
  if (above.left === node) {
    above.left = inner = node.right;
    node.right = above;
  } else {
    above.right = inner = node.left;
    node.left = above;
  }
  if (inner !== null) inner.up = above;
  replace(parent, above, node);
  above.up = node;
  sumUp(above);
}

function sumUpFrom(start: Node | null): void {
  for (let node = start; node !== null && sumUp(node);) node = node.up;
}

/** Returns whether its summary has changed. */
export function sumUp(node: Node): bool {
  let bits = node.bits;
  let need = node.need;
  let want = node.want;
  for (let side = 0; side < 2; side++) {
    const child = side === 0 ? node.left : node.right;
    if (child === null) continue;
    bits |= child.bitsBelow;
    need = f32x4.pmin(need, child.needBelow);
    want = f32x4.pmin(want, child.wantBelow);
  }
  if (bits === node.bitsBelow && areSameBits(need, node.needBelow) && areSameBits(want, node.wantBelow)) return false;
  node.bitsBelow = bits;
  node.needBelow = need;
  node.wantBelow = want;
  return true;
}

import { areSameBits, overlapInEachWord as matches } from "../collections/vectors";
import { Ranked } from "./ranked";

/**
 * Siblings in order: a treap whose nodes are also a linked list. Stepping to the next costs O(1), moving one
 * O(log n), and a search skips any run of siblings without a mask for it in O(log n). Its shape affects speed
 * only, never the order.
 *
 * It lives inside the parent node, and keeps nothing alive.
 */
@unmanaged
export class Ranking {
  first: Ranked | null;
  private root: Ranked | null;
  /** Siblings that take turns land one after another, so the next place is mostly right behind the latest. */
  private latest: Ranked | null;
  size: i32;

  /** The union of all the masks. */
  @inline
  get mask(): v128 {
    const root = this.root;
    return root === null ? i32x4.splat(0) : root.maskBelow;
  }

  @inline
  firstMatching(filter: v128): Ranked | null {
    const first = this.first;
    if (first === null || matches(first.mask, filter)) return first;
    const root = changetype<Ranked>(this.root);
    return matches(root.maskBelow, filter) ? firstMatchingIn(root, filter) : null;
  }

  @inline
  nextMatching(after: Ranked, filter: v128): Ranked | null {
    const next = after.next;
    return next === null || matches(next.mask, filter) ? next : firstMatchingAfter(next, filter);
  }

  /** Call after the node's rank or mask may have changed. */
  @inline
  update(node: Ranked, formerMask: v128): void {
    const previous = node.previous;
    const next = node.next;
    if ((next !== null && next.precedes(node)) || (previous !== null && node.precedes(previous))) {
      const mask = node.mask;
      node.mask = formerMask;
      this.takeOut(node);
      node.mask = mask;
      this.putIn(node);
    } else if (!areSameBits(node.mask, formerMask)) {
      sumUpFrom(node);
    }
  }

  insert(node: Ranked): void {
    this.putIn(node);
    this.size++;
  }

  remove(node: Ranked): void {
    this.takeOut(node);
    this.size--;
    node.up = node.left = node.right = node.previous = node.next = null;
  }

  @inline
  private putIn(node: Ranked): void {
    const previous = this.lastBefore(node);
    const next = previous === null ? this.first : previous.next;
    node.previous = previous;
    node.next = next;
    if (previous === null) this.first = node;
    else previous.next = node;
    if (next !== null) next.previous = node;
    this.latest = node;

    // Of two neighbours in a search tree, one has a free child on the side that faces the other.
    let isOnRight = previous !== null && previous.right === null;
    let up = isOnRight ? previous : next;
    let left: Ranked | null = null;
    let right: Ranked | null = null;
    let maskLeft = i32x4.splat(0);
    let maskRight = i32x4.splat(0);
    // It rises above those of lower priority, each of which becomes the top of its subtree on that side.
    for (const priority = node.priority; up !== null && up.priority < priority;) {
      const passed = up;
      if (isOnRight) {
        adopt(passed, (passed.right = left));
        passed.maskBelow = maskLeft = v128.or(maskLeft, maskWith(passed, passed.left));
        left = passed;
      } else {
        adopt(passed, (passed.left = right));
        passed.maskBelow = maskRight = v128.or(maskRight, maskWith(passed, passed.right));
        right = passed;
      }
      up = passed.up;
      if (up !== null) isOnRight = up.right === passed;
    }
    adopt(node, (node.left = left));
    adopt(node, (node.right = right));
    node.maskBelow = v128.or(node.mask, v128.or(maskLeft, maskRight));
    node.up = up;
    if (up === null) this.root = node;
    else if (isOnRight) up.right = node;
    else up.left = node;
    addUpFrom(up, node.mask);
  }

  /** Leaves the node's own links as they are. */
  @inline
  private takeOut(node: Ranked): void {
    let left = node.left;
    let right = node.right;
    for (; left !== null && right !== null; right = node.right) {
      this.rotateUp(left.priority > right.priority ? left : right, node);
      left = node.left;
    }
    const up = node.up;
    this.replace(up, node, left !== null ? left : right);
    if (up !== null && !areSameBits(up.maskBelow, up.mask)) sumUpFrom(up);
    const previous = node.previous;
    const next = node.next;
    if (previous === null) this.first = next;
    else previous.next = next;
    if (next !== null) next.previous = previous;
    if (this.latest === node) this.latest = null;
  }

  @inline
  private lastBefore(node: Ranked): Ranked | null {
    const latest = this.latest;
    if (latest !== null && latest.precedes(node)) {
      const next = latest.next;
      if (next === null || node.precedes(next)) return latest;
    }
    let found: usize = 0;
    for (let other = this.root; other !== null;) {
      const isBefore = other.precedes(node);
      found = select(changetype<usize>(other), found, isBefore);
      other = select<Ranked | null>(other.right, other.left, isBefore);
    }
    return changetype<Ranked | null>(found);
  }

  @inline
  private replace(up: Ranked | null, child: Ranked, by: Ranked | null): void {
    if (up === null) this.root = by;
    else if (up.left === child) up.left = by;
    else up.right = by;
    if (by !== null) by.up = up;
  }

  private rotateUp(node: Ranked, above: Ranked): void {
    let inner: Ranked | null;
    if (above.left === node) {
      above.left = inner = node.right;
      node.right = above;
    } else {
      above.right = inner = node.left;
      node.left = above;
    }
    if (inner !== null) inner.up = above;
    this.replace(above.up, above, node);
    above.up = node;
    node.maskBelow = above.maskBelow;
    // Among siblings with like masks, a node's own is already all that there is.
    if (!areSameBits(above.mask, above.maskBelow)) above.maskBelow = maskAround(above);
  }
}

function adopt(node: Ranked, child: Ranked | null): void {
  if (child !== null) child.up = node;
}

function maskWith(node: Ranked, child: Ranked | null): v128 {
  return child === null ? node.mask : v128.or(node.mask, child.maskBelow);
}

function maskAround(node: Ranked): v128 {
  const right = node.right;
  const mask = maskWith(node, node.left);
  return right === null ? mask : v128.or(mask, right.maskBelow);
}

/** The same as `sumUpFrom` for a mask that is only added, which needs no look at the children. */
function addUpFrom(start: Ranked | null, mask: v128): void {
  for (let node = start; node !== null; node = node!.up) {
    const sum = v128.or(node.maskBelow, mask);
    if (areSameBits(sum, node.maskBelow)) return;
    node.maskBelow = sum;
  }
}

/** Brings `maskBelow` up to date from this node upwards, as far as it changes. */
export function sumUpFrom(start: Ranked | null): void {
  for (let node = start; node !== null; node = node!.up) {
    const mask = maskAround(node);
    if (areSameBits(mask, node.maskBelow)) return;
    node.maskBelow = mask;
  }
}

/** @noinline */
function firstMatchingIn(root: Ranked, filter: v128): Ranked | null {
  let node = root;
  for (let left = node.left; left !== null && matches(left.maskBelow, filter); left = node.left) node = left;
  return matches(node.mask, filter) ? node : firstMatchingAfter(node, filter);
}

/** @noinline */
function firstMatchingAfter(start: Ranked, filter: v128): Ranked | null {
  let node = start;
  do {
    let onward = node.right;
    if (onward !== null && matches(onward.maskBelow, filter)) {
      do {
        node = changetype<Ranked>(onward);
        onward = node.left;
      } while (onward !== null && matches(onward.maskBelow, filter));
    } else {
      for (onward = node.up; onward !== null && onward.right === node; onward = node.up) node = onward;
      if (onward === null) return null;
      node = onward;
    }
  } while (!matches(node.mask, filter));
  return node;
}

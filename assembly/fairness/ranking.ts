import { Ranked } from "./ranked";

function matches(appetite: v128, filter: v128): bool {
  return i32x4.all_true(v128.and(appetite, filter));
}

/**
 * Siblings in order: a treap whose nodes are also a linked list. Stepping to the next costs O(1), moving one
 * O(log n), and a search skips any run of siblings without an appetite for it in O(log n). Its shape affects speed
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

  /** The union of all the appetites. */
  @inline
  get appetite(): v128 {
    const root = this.root;
    return root === null ? i32x4.splat(0) : root.appetiteBelow;
  }

  @inline
  firstMatching(filter: v128): Ranked | null {
    const first = this.first;
    if (first === null || matches(first.appetite, filter)) return first;
    const root = changetype<Ranked>(this.root);
    return matches(root.appetiteBelow, filter) ? firstMatchingIn(root, filter) : null;
  }

  @inline
  nextMatching(after: Ranked, filter: v128): Ranked | null {
    const next = after.next;
    return next === null || matches(next.appetite, filter) ? next : firstMatchingAfter(next, filter);
  }

  /** Call after the node's rank has changed. */
  @inline
  reposition(node: Ranked): void {
    const previous = node.previous;
    const next = node.next;
    if ((next !== null && next.precedes(node)) || (previous !== null && node.precedes(previous))) {
      this.remove(node);
      this.insert(node);
    }
  }

  insert(node: Ranked): void {
    const previous = this.lastBefore(node);
    const next = previous === null ? this.first : previous.next;
    this.link(previous, node);
    this.link(node, next);
    this.latest = node;
    this.size++;

    // Of two neighbours in a search tree, one has a free child on the side that faces the other.
    const up = previous !== null && previous.right === null ? previous : next;
    node.up = up;
    node.appetiteBelow = node.appetite;
    if (up === null) this.root = node;
    else if (up === previous) up.right = node;
    else up.left = node;
    addUpFrom(up, node.appetite);
    for (let above = up; above !== null && above.priority < node.priority; above = node.up) this.rotateUp(node, above);
  }

  remove(node: Ranked): void {
    for (let left = node.left, right = node.right; left !== null && right !== null;) {
      this.rotateUp(left.priority > right.priority ? left : right, node);
      left = node.left;
      right = node.right;
    }
    const up = node.up;
    this.replace(up, node, node.left !== null ? node.left : node.right);
    if (up !== null && v128.any_true(v128.andnot(up.appetiteBelow, up.appetite))) sumUpFrom(up);
    this.link(node.previous, node.next);
    if (this.latest === node) this.latest = null;
    this.size--;
    node.up = node.left = node.right = node.previous = node.next = null;
  }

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
  private link(previous: Ranked | null, next: Ranked | null): void {
    if (previous === null) this.first = next;
    else previous.next = next;
    if (next !== null) next.previous = previous;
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
    node.appetiteBelow = above.appetiteBelow;
    // Among siblings with like appetites, a node's own is already all that there is.
    if (v128.any_true(v128.xor(above.appetite, above.appetiteBelow))) above.appetiteBelow = appetiteAround(above);
  }
}

function appetiteAround(node: Ranked): v128 {
  const left = node.left;
  const right = node.right;
  let appetite = node.appetite;
  if (left !== null) appetite = v128.or(appetite, left.appetiteBelow);
  return right === null ? appetite : v128.or(appetite, right.appetiteBelow);
}

/** The same as `sumUpFrom` for an appetite that is only added, which needs no look at the children. */
function addUpFrom(start: Ranked | null, appetite: v128): void {
  for (let node = start; node !== null && v128.any_true(v128.andnot(appetite, node.appetiteBelow)); node = node!.up) {
    node.appetiteBelow = v128.or(node.appetiteBelow, appetite);
  }
}

/** Brings `appetiteBelow` up to date from this node upwards, as far as it changes. */
export function sumUpFrom(start: Ranked | null): void {
  for (let node = start; node !== null; node = node!.up) {
    const appetite = appetiteAround(node);
    if (!v128.any_true(v128.xor(appetite, node.appetiteBelow))) return;
    node.appetiteBelow = appetite;
  }
}

function firstMatchingIn(root: Ranked, filter: v128): Ranked | null {
  let node = root;
  for (let left = node.left; left !== null && matches(left.appetiteBelow, filter); left = node.left) node = left;
  return matches(node.appetite, filter) ? node : firstMatchingAfter(node, filter);
}

function firstMatchingAfter(start: Ranked, filter: v128): Ranked | null {
  let node = start;
  do {
    let onward = node.right;
    if (onward !== null && matches(onward.appetiteBelow, filter)) {
      do {
        node = changetype<Ranked>(onward);
        onward = node.left;
      } while (onward !== null && matches(onward.appetiteBelow, filter));
    } else {
      for (onward = node.up; onward !== null && onward.right === node; onward = node.up) node = onward;
      if (onward === null) return null;
      node = onward;
    }
  } while (!matches(node.appetite, filter));
  return node;
}

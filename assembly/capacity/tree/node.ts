import { mix } from "../../collections/hash";
import { insertChild, removeChild, updateChild } from "./siblings";

let nodesMade: u32 = 0;

/** The bit of whatever waits, or has something waiting below it. */
export const PRESENT: u32 = 1 << 31;

/** What needs nothing takes no part in a minimum. @inline */
export function unbounded(): v128 {
  return f32x4.splat(Infinity);
}

/**
 * A node of an ordered tree, whose children are ranked by four numbers in turn.
 *
 * Each node has a summary by which a search skips it: `bits`, and two vectors. Unlike the allocator's tree, which has
 * only bits, this one knows the least vectors in any run of siblings, since asks come in any number of sizes.
 *
 * A change only marks nodes stale. Their rank stays as it was until `refresh`, so many changes cost one move.
 */
export abstract class Node {
  need: v128 = unbounded();
  want: v128 = unbounded();
  // These sum up its part of the siblings' treap, which they and the links belong to: see siblings.ts.
  needBelow: v128 = unbounded();
  wantBelow: v128 = unbounded();
  bits: u32 = 0;
  bitsBelow: u32 = 0;
  left: Node | null = null;
  right: Node | null = null;
  tier: f64 = 0;
  share: f64 = 0;
  tie: f64 = 0;
  lastTie: f64 = 0;
  up: Node | null = null;
  previous: Node | null = null;
  next: Node | null = null;
  readonly heapPriority: u32 = mix(++nodesMade);

  /** Null while it takes no part. */
  parent: Node | null = null;
  firstChild: Node | null = null;
  /** The top of its children's treap, which has their summary. */
  topChild: Node | null = null;
  private firstStale: Node | null = null;
  private nextStale: Node | null = null;
  private isStale: bool = false;

  /** Works out its rank and its summary again. The children are up to date by then. */
  protected abstract assess(): void;

  @inline
  precedes(other: Node): bool {
    if (this.tier !== other.tier) return this.tier < other.tier;
    if (this.share !== other.share) return this.share < other.share;
    return this.tie === other.tie ? this.lastTie < other.lastTie : this.tie < other.tie;
  }

  /** The union of its children's bits. */
  @inline
  get childBits(): u32 {
    const top = this.topChild;
    return top === null ? 0 : top.bitsBelow;
  }

  attach(child: Node): void {
    child.parent = this;
    child.refresh();
    child.assess();
    insertChild(this, child);
    this.markStale();
  }

  detach(child: Node): void {
    if (child.isStale) this.refresh();
    removeChild(this, child);
    child.parent = null;
    this.markStale();
  }

  @inline
  markStale(): void {
    for (let node = changetype<Node>(this), parent = node.parent; parent !== null; parent = node.parent) {
      if (node.isStale) return;
      node.isStale = true;
      node.nextStale = parent.firstStale;
      parent.firstStale = node;
      node = parent;
    }
  }

  /** For a change that concerns every node. */
  markAllStale(): void {
    this.markStale();
    for (let child = this.firstChild; child !== null; child = child!.next) child.markAllStale();
  }

  /** Puts every stale node below this one in its place. */
  refresh(): void {
    for (let child = this.firstStale; child !== null; child = this.firstStale) {
      this.firstStale = child.nextStale;
      child.nextStale = null;
      child.isStale = false;
      if (child.firstStale !== null) child.refresh();
      child.assess();
      updateChild(this, child);
    }
  }

  @inline
  protected rankAs(other: Node): void {
    this.setRank(other.tier, other.share, other.tie, other.lastTie);
  }

  @inline
  protected setRank(tier: f64, share: f64, tie: f64, lastTie: f64): void {
    this.tier = tier;
    this.share = share;
    this.tie = tie;
    this.lastTie = lastTie;
  }
}

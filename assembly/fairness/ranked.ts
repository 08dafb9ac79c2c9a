import { SortKey, compareKeys } from "../collections/sort-key";
import { Ranking } from "./ranking";

/**
 * A node of the ordered tree: its children are ranked by share, then tie-break, then name.
 *
 * A change only marks nodes stale. Their rank stays as it was until `refresh`, so a walk sees one fixed order, and
 * many changes to a node cost one move.
 */
export abstract class Ranked {
  /**
   * What the node could use, as four independent bit sets. A search skips it unless it shares a bit with the
   * search's filter in each of the four. It may err towards yes.
   */
  appetite: v128 = i32x4.splat(0);
  /** The union of the appetites in its part of the parent's ranking. This and the links belong to Ranking. */
  appetiteBelow: v128 = i32x4.splat(0);
  share: f64 = 0;
  tieBreak: f64 = 0;
  up: Ranked | null = null;
  left: Ranked | null = null;
  right: Ranked | null = null;
  previous: Ranked | null = null;
  next: Ranked | null = null;
  priority: u32 = 0;

  /** Null while it takes no part. */
  parent: Ranked | null = null;
  /** Null in a leaf. */
  children: Ranking | null = null;

  private firstStale: Ranked | null = null;
  private nextStale: Ranked | null = null;
  private isStale: bool = false;

  constructor(readonly name: SortKey) {}

  /** Works out `share`, `tieBreak` and `appetite` again. The children are up to date by then. */
  protected abstract assess(): void;

  /** An only child's share decides nothing, so `assess` may leave it. */
  @inline
  get hasSiblings(): bool {
    return this.previous !== null || this.next !== null;
  }

  @inline
  precedes(other: Ranked): bool {
    if (this.share !== other.share) return this.share < other.share;
    if (this.tieBreak !== other.tieBreak) return this.tieBreak < other.tieBreak;
    return compareKeys(this.name, other.name) < 0;
  }

  attach(child: Ranked): void {
    const siblings = this.children!;
    const first = siblings.first;
    if (first !== null && !first.hasSiblings) first.markStale();
    child.parent = this;
    siblings.insert(child);
    child.markStale();
  }

  detach(child: Ranked): void {
    if (child.isStale) this.top().refresh();
    this.children!.remove(child);
    child.parent = null;
    this.markStale();
  }

  @inline
  markStale(): void {
    for (let node = changetype<Ranked>(this), parent = node.parent; parent !== null; parent = node.parent) {
      if (node.isStale) return;
      node.isStale = true;
      node.nextStale = parent.firstStale;
      parent.firstStale = node;
      node = parent;
    }
  }

  /** For a change that every share depends on, such as the cluster's total. */
  markAllStale(): void {
    const children = this.children;
    if (children === null) return;
    // Marked from last to first, so that `refresh` meets them in order and few have to move.
    for (let child = children.last; child !== null; child = child!.previous) {
      child.markStale();
      child.markAllStale();
    }
  }

  /** Puts every stale node below this one in its place. */
  refresh(): void {
    const children = changetype<Ranking>(this.children);
    for (let child = this.firstStale; child !== null; child = this.firstStale) {
      this.firstStale = child.nextStale;
      child.nextStale = null;
      child.isStale = false;
      if (child.firstStale !== null) child.refresh();
      child.assess();
      children.reposition(child);
    }
  }

  private top(): Ranked {
    const parent = this.parent;
    return parent === null ? this : parent.top();
  }
}

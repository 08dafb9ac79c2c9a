import { mix } from "../collections/hash";
import { SortKey, compareKeys, headOf } from "../collections/sort-key";
import { Quantities } from "../resources/quantities";
import { Ranking, sumUpFrom } from "./ranking";

let nodesMade: u32 = 0;

/**
 * A node of the ordered tree: its children are ranked by share, then tie-break, then name.
 *
 * A change only marks nodes stale. Their rank stays as it was until `refresh`, so a walk sees one fixed order, and
 * many changes to a node cost one move.
 *
 * A walk of a large tree waits for memory more than it computes, so a node is one object: it extends the quantities
 * that it holds, and has its children's ranking inside it.
 */
export abstract class Ranked extends Quantities {
  private isStale: bool = false;
  /** Null while it takes no part. */
  parent: Ranked | null = null;
  private firstStale: Ranked | null = null;
  private lastStale: Ranked | null = null;
  private nextStale: Ranked | null = null;
  /**
   * Its eligibility mask: what it could use, as four independent bit sets. A search skips it unless it shares a bit
   * with the search's filter in each of the four. It may err towards yes.
   */
  mask: v128 = i32x4.splat(0);
  private ranking: v128 = i32x4.splat(0);
  /** The start of the name that it was made with, which settles most ties. Nodes that change names are made with none. */
  private nameHead: u64 = 0;
  private nameNeck: u64 = 0;
  /** The bits of two floats that are not negative, which sort as the floats do and compare faster. */
  share: u64 = 0;
  tieBreak: u64 = 0;
  // The rest belongs to Ranking. A step down its tree reads a link and the rank or `maskBelow`, so those lie together.
  up: Ranked | null = null;
  left: Ranked | null = null;
  right: Ranked | null = null;
  readonly priority: u32 = mix(++nodesMade);
  /** The union of the masks in its part of the parent's ranking. */
  maskBelow: v128 = i32x4.splat(0);
  previous: Ranked | null = null;
  next: Ranked | null = null;

  constructor(public name: SortKey) {
    super();
    this.nameHead = headOf(name, 0);
    this.nameNeck = headOf(name, 1);
  }

  /** Works out its rank and its mask again. The children are up to date by then. */
  protected abstract assess(): void;

  /** The scalars that its subtree holds. */
  @inline
  get held(): Quantities {
    return this;
  }

  @inline
  get children(): Ranking {
    return changetype<Ranking>(changetype<usize>(this) + offsetof<Ranked>("ranking"));
  }

  /** An only child's share decides nothing, so `assess` may leave it. */
  @inline
  get hasSiblings(): bool {
    return (changetype<usize>(this.previous) | changetype<usize>(this.next)) !== 0;
  }

  @inline
  precedes(other: Ranked): bool {
    // Few branches, since the processor cannot guess the way down a tree.
    const tieBreak = other.tieBreak;
    const share = other.share;
    if (((this.share ^ share) | (this.tieBreak ^ tieBreak)) !== 0)
      return this.share < share + u64(this.tieBreak < tieBreak);
    const neck = other.nameNeck;
    const head = other.nameHead;
    if (((this.nameHead ^ head) | (this.nameNeck ^ neck)) !== 0)
      return this.nameHead < head + u64(this.nameNeck < neck);
    return compareKeys(this.name, other.name) < 0;
  }

  attach(child: Ranked): void {
    const first = this.children.first;
    if (first !== null && !first.hasSiblings) first.markStale();
    child.parent = this;
    this.children.insert(child);
    child.markStale();
  }

  detach(child: Ranked): void {
    if (child.isStale) this.top().refresh();
    this.children.remove(child);
    child.parent = null;
    this.markStale();
  }

  /** Hands all its children, in their order, to a node that has none. */
  moveChildrenTo(heir: Ranked): void {
    this.top().refresh();
    heir.ranking = this.ranking;
    this.ranking = i32x4.splat(0);
    for (let child = heir.children.first; child !== null; child = child!.next) child.parent = heir;
  }

  @inline
  markStale(): void {
    for (let node = changetype<Ranked>(this), parent = node.parent; parent !== null; parent = node.parent) {
      if (node.isStale) return;
      node.isStale = true;
      const last = parent.lastStale;
      if (last === null) parent.firstStale = node;
      else last.nextStale = node;
      parent.lastStale = node;
      node = parent;
    }
  }

  /** For a change that concerns every node. */
  markAllStale(): void {
    this.markStale();
    for (let child = this.children.first; child !== null; child = child!.next) child.markAllStale();
  }

  /** Puts every stale node below this one in its place, in the order they changed, which is mostly the order they land in. */
  refresh(): void {
    this.lastStale = null;
    for (let child = this.firstStale; child !== null; child = this.firstStale) {
      this.firstStale = child.nextStale;
      child.nextStale = null;
      child.isStale = false;
      if (child.firstStale !== null) child.refresh();
      const mask = child.mask;
      child.assess();
      this.children.update(child, mask);
    }
  }

  @inline
  protected setRank(share: f64, tieBreak: f64): void {
    this.share = reinterpret<u64>(share);
    this.tieBreak = reinterpret<u64>(tieBreak);
  }

  protected setMask(mask: v128): void {
    this.mask = mask;
    sumUpFrom(this);
    this.markStale();
  }

  private top(): Ranked {
    const parent = this.parent;
    return parent === null ? this : parent.top();
  }
}

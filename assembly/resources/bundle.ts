import { Entry } from "./entry";
import { Lanes } from "./lanes";

export const NO_ENTRIES = new StaticArray<Entry | null>(0);

/** Resources: the four plain lanes, and a tail for everything else, in the order of `Entry.compare`. */
export class Bundle extends Lanes {
  /** The length of the tail. */
  size: i32 = 0;
  /** The flags that any entry of the tail has. */
  tailFlags: i32 = 0;
  entries: StaticArray<Entry | null> = NO_ENTRIES;
  /** Not zero if the tail is frozen, in which case any number of bundles may refer to the same `entries`. */
  frozenTailHash: u32 = 0;

  @inline
  at(index: i32): Entry {
    return changetype<Entry>(unchecked(this.entries[index]));
  }

  @inline
  get isEmpty(): bool {
    return this.lanesAreEmpty && this.size === 0;
  }

  @inline
  contains(other: Bundle): bool {
    return this.coversLanes(other) && this.containsTailOf(other);
  }

  @inline
  containsTailOf(other: Bundle): bool {
    return other.size === 0 || this.entries === other.entries || this.containsTail(other);
  }

  /** Whether the tail has at least one copy of this entry's identity and size. */
  hasCopyOf(entry: Entry): bool {
    for (let i = 0; i < this.size; i++) if (this.at(i).compare(entry) === 0) return true;
    return false;
  }

  /** False if no entry of the tail has all these flags. */
  @inline
  mayHave(flags: i32): bool {
    return flags === 0 ? this.size !== 0 : (this.tailFlags & flags) === flags;
  }

  /** Whether the tails are the same, down to the objects that hold their members. */
  @inline
  protected hasTailOf(other: Bundle): bool {
    if (this.size !== other.size) return false;
    if (this.entries === other.entries) return true;
    for (let i = 0; i < this.size; i++) {
      const mine = this.at(i);
      const theirs = other.at(i);
      if (mine.kind !== theirs.kind || mine.members !== theirs.members) return false;
      if (mine.amount !== theirs.amount || mine.copies !== theirs.copies) return false;
    }
    return true;
  }

  private containsTail(other: Bundle): bool {
    for (let i = 0, j = 0; j < other.size; i++) {
      if (i === this.size) return false;
      const order = this.at(i).compare(other.at(j));
      if (order > 0 || (order === 0 && !this.at(i).covers(other.at(j++)))) return false;
    }
    return true;
  }

  @inline
  protected shareTailOf(frozen: Bundle): void {
    this.entries = frozen.entries;
    this.size = frozen.size;
    this.tailFlags = frozen.tailFlags;
    this.frozenTailHash = frozen.frozenTailHash;
  }
}

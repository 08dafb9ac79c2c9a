import { Entry } from "./entry";
import { Kind } from "./kind";
import { Lanes } from "./lanes";

const NO_ENTRIES = new StaticArray<Entry | null>(0);

/** Resources: the four plain lanes, and a tail for everything else, in the order of `Entry.compare`. */
export class Bundle extends Lanes {
  /** The length of the tail. */
  size: i32 = 0;
  /** The flags that any entry of the tail has. */
  tailFlags: i32 = 0;
  /** Past `size` are spare entries, so that a bundle in use makes no garbage. */
  protected entries: StaticArray<Entry | null> = NO_ENTRIES;

  @inline
  at(index: i32): Entry {
    return changetype<Entry>(unchecked(this.entries[index]));
  }

  @inline
  get isEmpty(): bool {
    return this.size === 0 && this.lanesAreEmpty;
  }

  @inline
  contains(other: Bundle): bool {
    return this.coversLanes(other) && (other.size === 0 || this.containsTail(other));
  }

  /** Whether the tail has at least one copy of this entry's identity and size. */
  hasCopyOf(entry: Entry): bool {
    for (let i = 0; i < this.size; i++) if (this.at(i).compare(entry) === 0) return true;
    return false;
  }

  /** False if no entry of the tail has all these flags. */
  @inline
  mayHave(flags: i32): bool {
    return this.size !== 0 && (this.tailFlags & flags) === flags;
  }

  /** Reads its memory, for prefetching. */
  @inline
  touch(): f64 {
    const first = this.entries.length === 0 ? changetype<Entry | null>(0) : unchecked(this.entries[0]);
    return this.lane(0) + (first === null ? 0 : first.amount);
  }

  /** Whether the tails are the same, down to the objects that hold their members. */
  @inline
  protected hasTailOf(other: Bundle): bool {
    if (this.size !== other.size) return false;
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

  /** Opens a place in the tail. The caller fills in the value. */
  protected insertAt(index: i32, kind: Kind): Entry {
    if (this.size === this.entries.length) this.reserve(max(1, this.size * 2));
    const entries = this.entries;
    let entry = unchecked(entries[this.size]);
    if (entry === null) entry = new Entry(kind);
    for (let i = this.size++; i > index; i--) unchecked((entries[i] = entries[i - 1]));
    unchecked((entries[index] = entry));
    entry.kind = kind;
    this.tailFlags |= kind.flags;
    return entry;
  }

  @inline
  protected append(entry: Entry): void {
    const spare = this.size < this.entries.length ? unchecked(this.entries[this.size]) : null;
    if (spare === null) {
      this.insertAt(this.size, entry.kind).copy(entry);
    } else {
      spare.copy(entry);
      this.size++;
      this.tailFlags |= entry.kind.flags;
    }
  }

  protected reserve(capacity: i32): void {
    const entries = new StaticArray<Entry | null>(capacity);
    for (let i = 0; i < this.size; i++) unchecked((entries[i] = this.entries[i]));
    this.entries = entries;
  }
}

import { Entry } from "./entry";
import { Kind } from "./kind";
import { Lanes } from "./lanes";

const NO_ENTRIES = new StaticArray<Entry | null>(0);

/** Resources: the four plain lanes, and a tail for everything else, in the order of `Entry.compare`. */
export class Bundle extends Lanes {
  /** The length of the tail. */
  size: i32 = 0;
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

  /** The flags that any entry of the tail has. */
  @inline
  get tailFlags(): i32 {
    let flags = 0;
    for (let i = 0; i < this.size; i++) flags |= this.at(i).kind.flags;
    return flags;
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
    return entry;
  }

  @inline
  protected append(entry: Entry): void {
    this.insertAt(this.size, entry.kind).copy(entry);
  }

  protected reserve(capacity: i32): void {
    const entries = new StaticArray<Entry | null>(capacity);
    for (let i = 0; i < this.size; i++) entries[i] = this.entries[i];
    this.entries = entries;
  }
}

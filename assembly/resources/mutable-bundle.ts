import { KindFlag, LANES, NONE } from "../../src/engine/kernel/constants";
import { Bundle, NO_ENTRIES } from "./bundle";
import { Entry } from "./entry";
import { Quantities } from "./quantities";

/** It takes over a frozen tail without copying it, and makes the tail its own only when that is to change. */
export class MutableBundle extends Bundle {
  /** Past `size` are spare entries, so that a bundle in use makes no garbage. */
  private ownEntries: StaticArray<Entry | null> = NO_ENTRIES;

  @inline
  clear(): void {
    this.fillLanes(0);
    this.clearTail();
  }

  @inline
  copy(other: Bundle): void {
    this.copyLanes(other);
    this.clearTail();
    if (other.size !== 0) this.addTail(other);
  }

  /** Becomes these lanes and nothing else. */
  @inline
  setPairs(low: v128, high: v128): void {
    this.low = low;
    this.high = high;
    if (this.size !== 0) this.clearTail();
  }

  /** Becomes the plain part of `other`: what quota limits. */
  @inline
  copyPlain(other: Bundle): void {
    this.copyLanes(other);
    this.clearTail();
    if (!other.mayHave(KindFlag.Plain)) return;
    for (let i = 0; i < other.size; i++) if (other.at(i).kind.is(KindFlag.Plain)) this.addEntry(other.at(i));
  }

  @inline
  add(other: Bundle): void {
    this.addLanes(other);
    if (other.size !== 0) this.addTail(other);
  }

  /** Adds the tail alone. */
  @inline
  addTail(other: Bundle): void {
    if (this.size === 0 && other.frozenTailHash !== 0) this.shareTailOf(other);
    else this.mergeTail(other);
  }

  /** Subtracting too much leaves nothing, and subtracting what is not there changes nothing. */
  @inline
  subtract(other: Bundle): void {
    this.subtractLanes(other);
    if (other.size === 0) return;
    if (this.hasTailOf(other)) this.clearTail();
    else this.subtractTail(other);
  }

  addEntry(entry: Entry): void {
    const kind = entry.kind;
    if (kind.id < LANES) return this.setLane(kind.name, this.lane(kind.name) + entry.amount);
    this.ownTail();
    this.addToTail(entry, this.size > 0 && this.at(this.size - 1).compare(entry) < 0 ? this.size : 0);
  }

  /** Leaves one copy of each shared volume. */
  dropSharedCopies(): void {
    if (!this.mayHave(KindFlag.Shared)) return;
    this.ownTail();
    for (let i = 0; i < this.size; i++) if (this.at(i).kind.is(KindFlag.Shared)) this.at(i).copies = 1;
  }

  /** Cuts each scalar name down to its limit, dropping indivisible entries that do not fit. */
  @inline
  shrink(limits: Quantities): void {
    this.lowerLanes(limits);
    if (this.size !== 0) this.shrinkTail(limits);
  }

  /** Removes the name under every identity. */
  dropName(name: i32): void {
    if (name < LANES) this.setLane(name, 0);
    this.ownTail();
    for (let i = 0; i < this.size; i++) if (this.at(i).kind.name === name) this.at(i).amount = 0;
    this.dropEmpty();
  }

  @inline
  private clearTail(): void {
    this.entries = this.ownEntries;
    this.size = this.tailFlags = this.frozenTailHash = 0;
  }

  private ownTail(): void {
    if (this.frozenTailHash === 0) return;
    const frozen = this.entries;
    this.clearTail();
    for (let i = 0; i < frozen.length; i++) this.insert(i, frozen[i]!);
  }

  /** @noinline */
  private mergeTail(other: Bundle): void {
    this.ownTail();
    for (let i = 0, place = 0; i < other.size; i++) place = this.addToTail(other.at(i), place) + 1;
  }

  /** Returns the entry's place, which is not before `from`. */
  private addToTail(entry: Entry, from: i32): i32 {
    let place = from;
    for (; place < this.size; place++) {
      const order = this.at(place).compare(entry);
      if (order > 0) break;
      if (order < 0) continue;
      this.at(place).add(entry);
      return place;
    }
    this.insert(place, entry);
    return place;
  }

  private insert(place: i32, entry: Entry): void {
    if (this.size === this.entries.length) {
      this.entries = this.entries.concat<StaticArray<Entry | null>>(new StaticArray<Entry | null>(max(1, this.size)));
      this.ownEntries = this.entries;
    }
    const entries = this.entries;
    let spare = unchecked(entries[this.size]);
    if (spare === null) spare = new Entry(entry.kind);
    for (let i = this.size++; i > place; i--) unchecked((entries[i] = entries[i - 1]));
    unchecked((entries[place] = spare));
    spare.copy(entry);
    this.tailFlags |= entry.kind.flags;
  }

  /** @noinline */
  private subtractTail(other: Bundle): void {
    this.ownTail();
    for (let i = 0, j = 0; i < this.size && j < other.size;) {
      const order = this.at(i).compare(other.at(j));
      if (order === 0) this.at(i).subtract(other.at(j));
      if (order <= 0) i++;
      if (order >= 0) j++;
    }
    this.dropEmpty();
  }

  private shrinkTail(limits: Quantities): void {
    this.ownTail();
    let name = NONE;
    let room: f64 = 0;
    for (let i = 0; i < this.size; i++) {
      const entry = this.at(i);
      if (!entry.kind.is(KindFlag.Scalar)) continue;
      if (entry.kind.name !== name) {
        name = entry.kind.name;
        room = limits.get(name) - (name < LANES ? this.lane(name) : 0);
      }
      entry.shrink(room);
      if (!entry.isEmpty) room -= entry.quantity;
    }
    this.dropEmpty();
  }

  private dropEmpty(): void {
    const entries = this.entries;
    let kept = 0;
    this.tailFlags = 0;
    for (let i = 0; i < this.size; i++) {
      const entry = this.at(i);
      if (entry.isEmpty) continue;
      this.tailFlags |= entry.kind.flags;
      unchecked((entries[i] = entries[kept]));
      unchecked((entries[kept++] = entry));
    }
    this.size = kept;
  }
}

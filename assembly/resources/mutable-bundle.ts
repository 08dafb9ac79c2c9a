import { KindFlag, LANES, NONE } from "../../src/kernel/protocol";
import { Bundle } from "./bundle";
import { Entry } from "./entry";
import { Quantities } from "./quantities";

export class MutableBundle extends Bundle {
  @inline
  clear(): void {
    this.fillLanes(0);
    this.size = this.tailFlags = 0;
  }

  @inline
  copy(other: Bundle): void {
    this.copyLanes(other);
    this.size = this.tailFlags = 0;
    for (let i = 0; i < other.size; i++) this.append(other.at(i));
  }

  /** Becomes the plain part of `other`: what quota limits. */
  @inline
  copyPlain(other: Bundle): void {
    this.copyLanes(other);
    this.size = this.tailFlags = 0;
    if (!other.mayHave(KindFlag.Plain)) return;
    for (let i = 0; i < other.size; i++) if (other.at(i).kind.is(KindFlag.Plain)) this.append(other.at(i));
  }

  @inline
  add(other: Bundle): void {
    this.addLanes(other);
    for (let i = 0, place = 0; i < other.size; i++, place++) {
      if (place === this.size) this.append(other.at(i));
      else place = this.addToTail(other.at(i), place);
    }
  }

  /** Subtracting too much leaves nothing, and subtracting what is not there changes nothing. */
  @inline
  subtract(other: Bundle): void {
    this.subtractLanes(other);
    if (this.hasTailOf(other)) this.size = this.tailFlags = 0;
    else if (other.size !== 0) this.subtractTail(other);
  }

  @inline
  addEntry(entry: Entry): void {
    const kind = entry.kind;
    if (kind.id < LANES) this.setLane(kind.name, this.lane(kind.name) + entry.amount);
    else if (this.size === 0 || this.at(this.size - 1).compare(entry) < 0) this.append(entry);
    else this.addToTail(entry, 0);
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
    for (let i = 0; i < this.size; i++) if (this.at(i).kind.name === name) this.at(i).amount = 0;
    this.dropEmpty();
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
    this.insertAt(place, entry.kind).copy(entry);
    return place;
  }

  private subtractTail(other: Bundle): void {
    for (let i = 0, j = 0; i < this.size && j < other.size;) {
      const order = this.at(i).compare(other.at(j));
      if (order === 0) this.at(i).subtract(other.at(j));
      if (order <= 0) i++;
      if (order >= 0) j++;
    }
    this.dropEmpty();
  }

  private shrinkTail(limits: Quantities): void {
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

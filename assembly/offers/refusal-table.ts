import { List } from "../collections/list";
import { Bundle } from "../resources/bundle";
import { FrozenBundle } from "../resources/frozen-bundle";
import { Subscription } from "./framework";

const ROW_BYTES = 16;
const GROUP_BITS = 6;

/** Those of 64 neighbouring subscriptions that refuse one bundle. It is free while it has none. */
@unmanaged
class Row {
  refusers: u64;
  group: i32;
  /** A plain address, of a bundle that a Refusal has too. */
  bundle: usize;
}

/**
 * Who refuses what on one agent: an open hash table of rows, by group. When many frameworks refuse the same bundle,
 * which is the usual way for refusals to pile up, they take a bit each, and a visit reads a cache line or two.
 */
export class RefusalTable {
  private rowsInUse: i32 = 0;
  private mask: i32 = 1;
  private bytes: StaticArray<u8> = new StaticArray<u8>(2 * ROW_BYTES);

  get isEmpty(): bool {
    return this.rowsInUse === 0;
  }

  /** Whether the subscription of this number refuses the bundle. Others found to refuse it too go into `known`. */
  covers(number: i32, bundle: Bundle, known: KnownRefusers): bool {
    const group = number >> GROUP_BITS;
    for (let place = this.homeOf(group), row = this.at(place); row.refusers !== 0; row = this.at(++place)) {
      if (row.group !== group || (row.refusers & bitOf(number)) === 0) continue;
      if (!changetype<FrozenBundle>(row.bundle).contains(bundle)) continue;
      known.add(group, row.refusers);
      return true;
    }
    return false;
  }

  /** Adding the same twice takes two rows, and needs two removals. */
  add(number: i32, bundle: FrozenBundle): void {
    const row = this.at(this.find(number, bundle, false));
    const isNew = row.refusers === 0;
    row.refusers |= bitOf(number);
    row.group = number >> GROUP_BITS;
    row.bundle = changetype<usize>(bundle);
    if (isNew && ++this.rowsInUse * 4 > (this.mask + 1) * 3) this.grow();
  }

  remove(number: i32, bundle: FrozenBundle): void {
    let place = this.find(number, bundle, true);
    if ((this.at(place).refusers &= ~bitOf(number)) !== 0) return;
    this.rowsInUse--;
    // The rows behind the gap may have passed this place on their way, so they are placed again.
    while (this.at(++place).refusers !== 0) this.move(this.at(place));
  }

  /** The place of a row for this bundle whose bit is as wanted, or else of a free row. */
  private find(number: i32, bundle: FrozenBundle, isSet: bool): i32 {
    const group = number >> GROUP_BITS;
    let place = this.homeOf(group);
    for (let row = this.at(place); row.refusers !== 0; row = this.at(++place)) {
      if (row.group !== group || row.bundle !== changetype<usize>(bundle)) continue;
      if (((row.refusers & bitOf(number)) !== 0) === isSet) break;
    }
    return place;
  }

  private grow(): void {
    const old = this.bytes;
    this.mask = this.mask * 2 + 1;
    this.bytes = new StaticArray<u8>(old.length * 2);
    for (let offset = 0; offset < old.length; offset += ROW_BYTES) {
      const row = changetype<Row>(changetype<usize>(old) + offset);
      if (row.refusers !== 0) this.move(row);
    }
  }

  /** Moves a row to the first free place from its home on, which may be where it is. */
  private move(row: Row): void {
    const content = v128.load(changetype<usize>(row));
    let place = this.homeOf(row.group);
    row.refusers = 0;
    while (this.at(place).refusers !== 0) place++;
    v128.store(changetype<usize>(this.at(place)), content);
  }

  @inline
  private homeOf(group: i32): i32 {
    return (u32(group) * 0x9e3779b1) >> 12;
  }

  /** Places wrap around. */
  @inline
  private at(place: i32): Row {
    return changetype<Row>(changetype<usize>(this.bytes) + (place & this.mask) * ROW_BYTES);
  }
}

/** Subscriptions that have been found to refuse one candidate. */
export class KnownRefusers {
  private groups: StaticArray<u64> = new StaticArray<u64>(0);
  private groupsInUse: List<i32> = new List<i32>();

  /** The last of those that directly follow `from` in the order, have its capabilities, and are known to refuse. */
  skip(from: Subscription): Subscription {
    const groups = this.groups;
    const known = groups.length << GROUP_BITS;
    const capabilities = from.capabilities;
    let last = from;
    for (let node = last.next; node !== null; node = last.next) {
      const next = changetype<Subscription>(node);
      const number = next.number;
      if (number >= known) break;
      if ((i32(unchecked(groups[number >> GROUP_BITS]) >> number) & 1) === 0) break;
      if (next.capabilities !== capabilities) break;
      last = next;
    }
    return last;
  }

  add(group: i32, refusers: u64): void {
    if (group >= this.groups.length)
      this.groups = this.groups.concat<StaticArray<u64>>(new StaticArray<u64>(group + 1));
    unchecked((this.groups[group] |= refusers));
    this.groupsInUse.push(group);
  }

  @inline
  clear(): void {
    if (this.groupsInUse.length === 0) return;
    while (this.groupsInUse.length > 0) unchecked((this.groups[this.groupsInUse.pop()] = 0));
  }
}

function bitOf(number: i32): u64 {
  return u64(1) << u64(number);
}

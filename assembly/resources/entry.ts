import { KindFlag } from "../../src/engine/kernel/constants";
import { Kind } from "./kind";
import { Members } from "./members";

/** Amounts are whole thousandths of a unit, which a float holds exactly up to MAX_AMOUNT. */
export const UNIT: f64 = 1000;
export const MAX_AMOUNT: f64 = f64.MAX_SAFE_INTEGER;

/** One entry of a bundle's tail. It belongs to that bundle alone, which changes it in place. */
export class Entry {
  /** The size of one copy, or the number of members. */
  amount: f64 = 0;
  copies: i32 = 1;
  members: Members | null = null;

  constructor(public kind: Kind) {}

  @inline
  get isEmpty(): bool {
    return this.amount <= 0 || this.copies <= 0;
  }

  /** A shared volume counts once, however many copies there are. */
  @inline
  get quantity(): f64 {
    return this.kind.is(KindFlag.Shared) ? this.amount : this.amount * this.copies;
  }

  @inline
  copy(other: Entry): void {
    this.kind = other.kind;
    this.amount = other.amount;
    this.copies = other.copies;
    this.members = other.shareMembers();
  }

  @inline
  shareMembers(): Members | null {
    const members = this.members;
    if (members !== null && !members.isShared) this.members = members.shared();
    return this.members;
  }

  /** Zero for entries that combine: one identity and, if they are indivisible, one size. */
  @inline
  compare(other: Entry): i32 {
    const order = this.kind.compare(other.kind);
    if (order !== 0 || !this.kind.is(KindFlag.Indivisible)) return order;
    return i32(this.amount > other.amount) - i32(this.amount < other.amount);
  }

  // The next three take an entry that combines with this one.

  @inline
  covers(other: Entry): bool {
    const members = this.members;
    if (members !== null) return members === other.members || members.contains(other.members!);
    return this.amount >= other.amount && this.copies >= other.copies;
  }

  add(other: Entry): void {
    const members = this.members;
    if (members !== null) this.setMembers(members.add(other.members!));
    else if (this.kind.is(KindFlag.Indivisible)) this.copies += other.copies;
    else this.amount += other.amount;
  }

  subtract(other: Entry): void {
    const members = this.members;
    if (members !== null) this.setMembers(members.subtract(other.members!));
    else if (this.kind.is(KindFlag.Indivisible)) this.copies -= other.copies;
    else this.amount -= other.amount;
  }

  /** Keeps as much of a scalar as fits in `room`. */
  shrink(room: f64): void {
    if (this.quantity <= room) return;
    if (this.kind.is(KindFlag.Indivisible)) this.copies = i32(room / this.amount);
    else this.amount = room;
  }

  setMembers(members: Members | null): void {
    this.members = members;
    this.amount = members === null ? 0 : members.count * UNIT;
  }
}

import { KindFlag, LANES, NONE } from "../../src/engine/kernel/constants";
import { Bundle } from "./bundle";
import { Lanes } from "./lanes";

const NO_PAIRS = new StaticArray<f64>(0);

const enum Merge {
  Add,
  Subtract,
  Lower,
  Raise,
}

/**
 * An amount for every name: the lanes, a sorted list of rarer names, and for all others zero or, in limits, infinity.
 * Subtraction stops at zero, name by name.
 */
export class Quantities extends Lanes {
  private rareCount: i32 = 0;
  /** Each rare name and its amount. */
  private pairs: StaticArray<f64> = NO_PAIRS;
  private unlisted: f32 = 0;

  static unlimited(): Quantities {
    const limits = new Quantities();
    limits.clearLimits();
    return limits;
  }

  /** How many names `nameAt` and `amountAt` reach, the lanes among them. */
  @inline
  get length(): i32 {
    return LANES + this.rareCount;
  }

  @inline
  get hasRareNames(): bool {
    return this.rareCount !== 0;
  }

  @inline
  nameAt(index: i32): i32 {
    return index < LANES ? index : this.rareName(index - LANES);
  }

  @inline
  amountAt(index: i32): f64 {
    return index < LANES ? this.lane(index) : this.rareAmount(index - LANES);
  }

  /** False for a lane that has what an unlisted name would have. */
  isListed(index: i32): bool {
    return this.amountAt(index) !== this.unlisted;
  }

  get isBlank(): bool {
    for (let i = 0; i < this.length; i++) if (this.isListed(i)) return false;
    return true;
  }

  @inline
  get isZero(): bool {
    return this.rareCount === 0 && this.lanesAreEmpty;
  }

  @inline
  get(name: i32): f64 {
    return name < LANES ? this.lane(name) : this.getRare(name);
  }

  set(name: i32, amount: f64): void {
    if (name < LANES) this.setLane(name, amount);
    else this.setRare(name, amount);
  }

  @inline
  clear(): void {
    this.fillLanes(0);
    this.rareCount = 0;
    this.unlisted = 0;
  }

  @inline
  clearLimits(): void {
    this.fillLanes(Infinity);
    this.rareCount = 0;
    this.unlisted = Infinity;
  }

  @inline
  copy(other: Quantities): void {
    this.copyLanes(other);
    this.unlisted = other.unlisted;
    this.rareCount = 0;
    if (other.rareCount !== 0) this.copyRare(other);
  }

  @inline
  add(other: Quantities): void {
    this.addLanes(other);
    if (other.rareCount !== 0) this.mergeRare(other, Merge.Add);
  }

  @inline
  subtract(other: Quantities): void {
    this.subtractLanes(other);
    if (other.rareCount !== 0) this.mergeRare(other, Merge.Subtract);
  }

  /** Takes the lesser of each name. The other must be limits. */
  @inline
  lowerTo(limits: Quantities): void {
    this.lowerLanes(limits);
    if (limits.rareCount !== 0) this.mergeRare(limits, Merge.Lower);
  }

  @inline
  raiseTo(other: Quantities): void {
    this.raiseLanes(other);
    if (other.rareCount !== 0) this.mergeRare(other, Merge.Raise);
  }

  /** Adds the bundle's lanes, and the entries that have all of the flags `wanted`. */
  @inline
  addBundle(bundle: Bundle, wanted: KindFlag = 0): void {
    this.addLanes(bundle);
    if (bundle.mayHave(wanted)) this.tallyTail(bundle, 1, wanted, 0);
  }

  /** Becomes what `addBundle` would add. */
  @inline
  setToBundle(bundle: Bundle, wanted: KindFlag = 0): void {
    this.copyLanes(bundle);
    this.rareCount = 0;
    this.unlisted = 0;
    if (bundle.mayHave(wanted)) this.tallyTail(bundle, 1, wanted, 0);
  }

  @inline
  subtractBundle(bundle: Bundle, wanted: KindFlag = 0): void {
    this.subtractLanes(bundle);
    if (bundle.mayHave(wanted)) this.tallyTail(bundle, -1, wanted, 0);
  }

  /** As `addBundle`, for the tail alone and without the `unwanted` flags; a sign of -1 subtracts. @noinline */
  tallyTail(bundle: Bundle, sign: f64, wanted: KindFlag, unwanted: KindFlag): void {
    for (let i = 0, place = 0; i < bundle.size; i++) {
      const entry = bundle.at(i);
      const name = entry.kind.name;
      if ((entry.kind.flags & (wanted | unwanted)) !== wanted) continue;
      if (name < LANES) {
        this.adjust(name, sign * entry.quantity);
      } else {
        place = this.seek(name, place);
        this.put(place, name, max(0, this.amountOf(name, place) + sign * entry.quantity));
      }
    }
  }

  adjust(name: i32, change: f64): void {
    this.set(name, max(0, this.get(name) + change));
  }

  @inline
  covers(other: Quantities): bool {
    if (!this.coversLanes(other)) return false;
    return (this.rareCount | other.rareCount) === 0 || other.nameAbove(this) === NONE;
  }

  /** A listed name of which this has more than the other, or NONE. */
  nameAbove(other: Quantities): i32 {
    for (let i = 0; i < this.length; i++) if (this.amountAt(i) > other.get(this.nameAt(i))) return this.nameAt(i);
    return NONE;
  }

  /** @noinline */
  private getRare(name: i32): f64 {
    return this.amountOf(name, this.seek(name, 0));
  }

  /** @noinline */
  private setRare(name: i32, amount: f64): void {
    this.put(this.seek(name, 0), name, amount);
  }

  /** @noinline */
  private copyRare(other: Quantities): void {
    for (let i = 0; i < other.rareCount; i++) this.put(i, other.rareName(i), other.rareAmount(i));
  }

  /** @noinline */
  private mergeRare(other: Quantities, merge: Merge): void {
    for (let i = 0, place = 0; i < other.rareCount; i++) {
      const name = other.rareName(i);
      place = this.seek(name, place);
      const mine = this.amountOf(name, place);
      const theirs = other.rareAmount(i);
      if (merge === Merge.Add) this.put(place, name, mine + theirs);
      else if (merge === Merge.Subtract) this.put(place, name, max(0, mine - theirs));
      else this.put(place, name, merge === Merge.Lower ? min(mine, theirs) : max(mine, theirs));
    }
  }

  @inline
  private rareName(place: i32): i32 {
    return i32(unchecked(this.pairs[2 * place]));
  }

  @inline
  private rareAmount(place: i32): f64 {
    return unchecked(this.pairs[2 * place + 1]);
  }

  @inline
  private amountOf(name: i32, place: i32): f64 {
    return place < this.rareCount && this.rareName(place) === name ? this.rareAmount(place) : this.unlisted;
  }

  /** Where the name is or belongs. In a merge that is mostly at `from` or just after, so those are tried first. */
  private seek(name: i32, from: i32): i32 {
    let end = this.rareCount;
    for (const near = min(end, from + 2); from < near; from++) if (this.rareName(from) >= name) return from;
    while (from < end) {
      const middle = (from + end) >> 1;
      if (this.rareName(middle) < name) from = middle + 1;
      else end = middle;
    }
    return from;
  }

  private put(place: i32, name: i32, amount: f64): void {
    const isThere = place < this.rareCount && this.rareName(place) === name;
    if (amount === this.unlisted) {
      if (isThere) this.moveRest(place + 1, place);
      return;
    }
    if (!isThere) this.moveRest(place, place + 1);
    this.pairs[2 * place] = name;
    this.pairs[2 * place + 1] = amount;
  }

  /** Moves the pairs from one place on to another, which opens or closes a gap. */
  private moveRest(from: i32, to: i32): void {
    const count = this.rareCount - from;
    this.rareCount = to + count;
    if (2 * this.rareCount > this.pairs.length) {
      this.pairs = this.pairs.concat<StaticArray<f64>>(new StaticArray<f64>(2 * this.rareCount));
    }
    if (count > 0) this.pairs.copyWithin(2 * to, 2 * from, 2 * (from + count));
  }
}

/** Never changed. */
export const NO_QUANTITIES = new Quantities();

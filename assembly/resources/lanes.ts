import { bitsOfPairs, isAnyOfPairs } from "../collections/vectors";

/** Plain cpus, mem, disk and gpus, as two SIMD pairs. Nearly all arithmetic ends here. */
export class Lanes {
  // These come first in the object, so that `lane` can index them.
  low: v128 = f64x2.splat(0);
  high: v128 = f64x2.splat(0);

  @inline
  lane(name: i32): f64 {
    return load<f64>(changetype<usize>(this) + name * sizeof<f64>());
  }

  /** One bit for each lane above zero. */
  @inline
  get presentLanes(): u32 {
    const zero = f64x2.splat(0);
    return bitsOfPairs(f64x2.gt(this.low, zero), f64x2.gt(this.high, zero));
  }

  @inline
  get lanesAreEmpty(): bool {
    return !v128.any_true(v128.or(this.low, this.high));
  }

  @inline
  coversLanes(other: Lanes): bool {
    return !isAnyOfPairs(f64x2.lt(this.low, other.low), f64x2.lt(this.high, other.high));
  }

  @inline
  equalsLanes(other: Lanes): bool {
    return !isAnyOfPairs(f64x2.ne(this.low, other.low), f64x2.ne(this.high, other.high));
  }

  @inline
  setLane(name: i32, amount: f64): void {
    store<f64>(changetype<usize>(this) + name * sizeof<f64>(), amount);
  }

  @inline
  protected fillLanes(amount: f64): void {
    this.low = f64x2.splat(amount);
    this.high = f64x2.splat(amount);
  }

  @inline
  protected copyLanes(other: Lanes): void {
    this.low = other.low;
    this.high = other.high;
  }

  @inline
  protected addLanes(other: Lanes): void {
    this.addPairs(other.low, other.high);
  }

  @inline
  addPairs(low: v128, high: v128): void {
    this.low = f64x2.add(this.low, low);
    this.high = f64x2.add(this.high, high);
  }

  /** There must be that much. */
  @inline
  subtractPairs(low: v128, high: v128): void {
    this.low = f64x2.sub(this.low, low);
    this.high = f64x2.sub(this.high, high);
  }

  /** Stops at zero. */
  @inline
  subtractLanes(other: Lanes): void {
    const zero = f64x2.splat(0);
    this.low = f64x2.pmax(zero, f64x2.sub(this.low, other.low));
    this.high = f64x2.pmax(zero, f64x2.sub(this.high, other.high));
  }

  @inline
  lowerLanes(other: Lanes): void {
    this.low = f64x2.pmin(this.low, other.low);
    this.high = f64x2.pmin(this.high, other.high);
  }

  @inline
  raiseLanes(other: Lanes): void {
    this.low = f64x2.pmax(this.low, other.low);
    this.high = f64x2.pmax(this.high, other.high);
  }
}

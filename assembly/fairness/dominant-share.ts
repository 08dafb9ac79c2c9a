import { LANES } from "../../src/engine/kernel/constants";
import { BitSet } from "../collections/bit-set";
import { UNIT } from "../resources/entry";
import { Quantities } from "../resources/quantities";

/**
 * Thousandths as units, rounded as Mesos rounds them: the whole part plus the fraction. Shares are compared with no
 * tolerance, so the last bit can decide who is served.
 */
function inUnits(amounts: v128): v128 {
  const unit = f64x2.splat(UNIT);
  const whole = f64x2.floor(f64x2.div(amounts, unit));
  const rest = f64x2.sub(amounts, f64x2.mul(whole, unit));
  return v128.any_true(rest) ? f64x2.add(whole, f64x2.div(rest, unit)) : whole;
}

function amountInUnits(amount: f64): f64 {
  return f64x2.extract_lane(inUnits(f64x2.splat(amount)), 0);
}

/** The whole that shares are taken of. */
export class DominantShare {
  readonly excluded: BitSet = new BitSet();
  private total: Quantities = new Quantities();
  /** In units, and infinite for a name that is absent or excluded, which makes its share zero. */
  private divisors: Quantities = Quantities.unlimited();

  /** Returns whether the total has changed, and with it every share. */
  setTotal(total: Quantities): bool {
    if (total.covers(this.total) && this.total.covers(total)) return false;
    this.total.copy(total);
    this.divisors.clearLimits();
    for (let i = 0; i < total.length; i++) {
      const name = total.nameAt(i);
      if (total.isListed(i) && !this.excluded.has(name)) this.divisors.set(name, amountInUnits(total.amountAt(i)));
    }
    return true;
  }

  @inline
  of(held: Quantities): f64 {
    const divisors = this.divisors;
    const pair = f64x2.pmax(f64x2.div(inUnits(held.low), divisors.low), f64x2.div(inUnits(held.high), divisors.high));
    const share = f64x2.extract_lane(f64x2.pmax(pair, f64x2.shuffle(pair, pair, 1, 0)), 0);
    return held.hasRareNames ? max(share, this.ofRareNames(held)) : share;
  }

  /** @noinline */
  private ofRareNames(held: Quantities): f64 {
    let share: f64 = 0;
    for (let i = LANES; i < held.length; i++) {
      share = max(share, amountInUnits(held.amountAt(i)) / this.divisors.get(held.nameAt(i)));
    }
    return share;
  }
}

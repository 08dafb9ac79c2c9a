import { KindFlag, NONE } from "../../src/engine/kernel/constants";
import { Bundle } from "../resources/bundle";
import { MAX_AMOUNT } from "../resources/entry";
import { NO_QUANTITIES, Quantities } from "../resources/quantities";

const gain = new Quantities();

/** A name in which the sum of all agents would no longer be exact if `total` took the place of `old`, or NONE. */
export function nameTooLarge(old: Bundle, total: Bundle, sum: Quantities, excess: Quantities = NO_QUANTITIES): i32 {
  gain.setToBundle(total, KindFlag.Scalar);
  gain.subtractBundle(old, KindFlag.Scalar);
  for (let i = 0; i < gain.length; i++) {
    const name = gain.nameAt(i);
    if (gain.amountAt(i) + sum.get(name) + excess.get(name) > MAX_AMOUNT) return name;
  }
  return NONE;
}

// Arithmetic on quantities, in the manner of the configured calculator.
import { LANES, NONE } from "../../../src/engine/kernel/constants";
import { Quantities } from "../../resources/quantities";
import { settings } from "./settings";

/** Far less than the least amount, and far more than a float's error in an ordinary one. */
export const SLACK: f64 = 1e-6;

/** @inline */
export function isAbove(amount: f64, bound: f64): bool {
  return amount > bound + SLACK;
}

export function addTimes(sum: Quantities, size: Quantities, times: f64): void {
  for (let i = 0; i < size.length; i++) sum.adjust(size.nameAt(i), size.amountAt(i) * times);
}

/** The largest of amount / scale. A scale is infinite in the names that do not count. */
export function ratioOf(amounts: Quantities, scale: Quantities): f64 {
  const pair = f64x2.pmax(f64x2.div(amounts.low, scale.low), f64x2.div(amounts.high, scale.high));
  let ratio = max(f64x2.extract_lane(pair, 0), f64x2.extract_lane(pair, 1));
  for (let i = LANES; i < amounts.length; i++) ratio = max(ratio, amounts.amountAt(i) / scale.get(amounts.nameAt(i)));
  return ratio;
}

/** The name that gives `ratioOf` its value. */
export function dominantName(amounts: Quantities, scale: Quantities): i32 {
  const ratio = ratioOf(amounts, scale);
  let i = 0;
  while (amounts.amountAt(i) / scale.get(amounts.nameAt(i)) < ratio) i++;
  return amounts.nameAt(i);
}

/** Makes a scale of `factor` times the amounts, in the names that count and that they have. */
export function setScale(scale: Quantities, amounts: Quantities, factor: f64): void {
  scale.clearLimits();
  for (let i = 0; i < amounts.length; i++) {
    const name = amounts.nameAt(i);
    if (amounts.amountAt(i) > 0 && settings.counts(name)) scale.set(name, amounts.amountAt(i) * factor);
  }
}

/** A name that counts and is wanted, of which `used` and `wanted` together pass the bound; or NONE. */
export function nameOver(used: Quantities, wanted: Quantities, bound: Quantities): i32 {
  for (let i = 0; i < wanted.length; i++) {
    const amount = wanted.amountAt(i);
    if (amount === 0) continue;
    const name = wanted.nameAt(i);
    if (isAbove(used.get(name) + amount, bound.get(name)) && settings.counts(name)) return name;
  }
  return NONE;
}

/** Whether it has nothing in the names that count. */
export function isNothing(amounts: Quantities): bool {
  for (let i = 0; i < amounts.length; i++)
    if (amounts.amountAt(i) > 0 && settings.counts(amounts.nameAt(i))) return false;
  return true;
}

const firstShares = new Array<f64>(0);
const secondShares = new Array<f64>(0);

/** Hadoop's order of vectors: by their largest share, then by the next largest. Negative, zero or positive. */
export function compareShares(a: Quantities, b: Quantities, scale: Quantities): f64 {
  const order = ratioOf(a, scale) - ratioOf(b, scale);
  if (order !== 0 || settings.arithmetic.countsOnlyMem) return order;
  listShares(a, scale, firstShares);
  listShares(b, scale, secondShares);
  for (let i = 0; i < scale.length; i++)
    if (firstShares[i] !== secondShares[i]) return firstShares[i] - secondShares[i];
  return 0;
}

function listShares(amounts: Quantities, scale: Quantities, shares: Array<f64>): void {
  shares.length = scale.length;
  for (let i = 0; i < scale.length; i++) {
    const share = amounts.get(scale.nameAt(i)) / scale.amountAt(i);
    let place = i;
    for (; place > 0 && shares[place - 1] < share; place--) shares[place] = shares[place - 1];
    shares[place] = share;
  }
}

export function larger(a: Quantities, b: Quantities, scale: Quantities): Quantities {
  return compareShares(a, b, scale) >= 0 ? a : b;
}

export function smaller(a: Quantities, b: Quantities, scale: Quantities): Quantities {
  return compareShares(a, b, scale) <= 0 ? a : b;
}

/** What limits are multiples of. */
export function stepOf(name: i32): f64 {
  const minimum = settings.minimum.get(name);
  return minimum > 0 ? minimum : settings.arithmetic.grain;
}

export function roundUp(amount: f64, step: f64): f64 {
  return abs(ceil((amount - SLACK) / step) * step);
}

export function roundDown(amount: f64, step: f64): f64 {
  return floor((amount + SLACK) / step) * step;
}

export function asRatio(ratio: f64): f64 {
  return settings.arithmetic.hasNarrowRatios ? f64(f32(ratio)) : ratio;
}

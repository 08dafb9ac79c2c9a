// Turns the configured portions into guarantees and maximums.
import { KindFlag, MEM } from "../../../src/engine/kernel/constants";
import { Allotment, Measure } from "../../generated/scheduler";
import { asRatio, compareShares, roundDown } from "../config/arithmetic";
import { allotmentOf, mayUse, sizeIn } from "../config/queue-rules";
import { settings } from "../config/settings";
import { Branch } from "../state/branch";
import { Partition } from "../state/partition";
import { policy } from "../state/policy";

const NO_PART: Allotment = { measure: Measure.Amount, value: 0 };

export function divide(partition: Partition): void {
  const root = partition.root;
  root.guarantee.copy(partition.total);
  // Nothing more starts on an inactive agent, so only what still runs there is anyone's.
  const inactive = partition.inactiveAgents;
  for (let i = 0; i < inactive.length; i++) root.guarantee.subtractBundle(inactive.at(i).free, KindFlag.Scalar);
  root.divisible.copy(root.guarantee);
  root.maximum.copy(partition.total);
  for (let i = 0; i < partition.branches.length; i++) {
    const above = partition.branches[i];
    const below = above.below;
    for (let j = 0; j < below.length; j++) {
      below[j].guarantee.clear();
      below[j].divisible.clear();
      below[j].maximum.clear();
    }
    for (let j = 0; j < partition.total.length; j++) divideName(above, partition.total.nameAt(j));
    const byGuarantee = below.slice().sort(largerGuaranteeFirst);
    for (let j = 0; j < byGuarantee.length; j++) byGuarantee[j].position = j;
  }
}

/** Amounts come first, percentages are of the remainder, and weights split what is left. */
function divideName(above: Branch, name: i32): void {
  const whole = above.divisible.get(name);
  const amounts = sumOf(above, name, Measure.Amount);
  const percents = sumOf(above, name, Measure.Percent);
  const weights = sumOf(above, name, Measure.Weight);
  const remainder = max(0, whole - amounts);
  const restFraction = max(0, 1 - percents / 100);
  for (let i = 0; i < above.below.length; i++) {
    const branch = above.below[i];
    const part = guaranteedPart(branch, name);
    let ratio: f64 = 0;
    if (part.measure === Measure.Percent) ratio = asRatio(part.value / 100);
    else if (part.measure === Measure.Weight && weights > 0) ratio = restFraction * asRatio(part.value / weights);
    const amount = part.measure !== Measure.Amount ? 0 : amounts > whole ? (part.value * whole) / amounts : part.value;
    branch.divisible.set(name, amount + remainder * ratio);
    branch.maximum.set(name, maximumOf(branch, name, above.maximum.get(name)));
    // A ratio needs no agents, so that applications can be submitted before any has joined.
    if (name === MEM) branch.fraction = asRatio(above.fraction * ratio);
  }
  if (policy.calculator.dividesExactly) cutToMaximums(above, name, remainder * restFraction);
  for (let i = 0; i < above.below.length; i++) {
    const branch = above.below[i];
    const guarantee = roundDown(branch.divisible.get(name), settings.arithmetic.grain);
    branch.guarantee.set(name, guarantee);
    if (!policy.calculator.dividesExactly) branch.divisible.set(name, guarantee);
    if (name === MEM && amounts > 0)
      branch.fraction = whole === 0 ? above.fraction : (above.fraction * guarantee) / whole;
  }
}

/** What a maximum cuts off a guarantee goes to the other siblings that split the amount by weight. */
function cutToMaximums(above: Branch, name: i32, amount: f64): void {
  const uncut = new Array<Branch>(0);
  for (let i = 0; i < above.below.length; i++) {
    const part = guaranteedPart(above.below[i], name);
    if (part.measure === Measure.Weight && part.value > 0) uncut.push(above.below[i]);
  }
  for (;;) {
    let kept = 0;
    let weights: f64 = 0;
    for (let i = 0; i < uncut.length; i++) {
      const branch = uncut[i];
      if (branch.divisible.get(name) > branch.maximum.get(name)) {
        branch.divisible.set(name, branch.maximum.get(name));
        amount -= branch.maximum.get(name);
      } else {
        uncut[kept++] = branch;
        weights += guaranteedPart(branch, name).value;
      }
    }
    if (kept === uncut.length) return;
    uncut.length = kept;
    for (let i = 0; i < kept; i++)
      uncut[i].divisible.set(name, (amount * guaranteedPart(uncut[i], name).value) / weights);
  }
}

function maximumOf(branch: Branch, name: i32, above: f64): f64 {
  const part = allotmentOf(sizeIn(branch.queue.rules, branch.partition.id).maximum, name);
  return roundDown(
    part.measure === Measure.Amount ? min(part.value, above) : above * asRatio(part.value / 100),
    settings.arithmetic.grain,
  );
}

function guaranteedPart(branch: Branch, name: i32): Allotment {
  const rules = branch.queue.rules;
  const partition = branch.partition.id;
  return mayUse(rules, partition) ? allotmentOf(sizeIn(rules, partition).guarantee, name) : NO_PART;
}

function sumOf(above: Branch, name: i32, measure: Measure): f64 {
  let sum: f64 = 0;
  for (let i = 0; i < above.below.length; i++) {
    const part = guaranteedPart(above.below[i], name);
    if (part.measure === measure) sum += part.value;
  }
  return sum;
}

function largerGuaranteeFirst(a: Branch, b: Branch): i32 {
  const order = compareShares(b.guarantee, a.guarantee, a.partition.scale);
  return order === 0 ? a.queue.index - b.queue.index : order < 0 ? -1 : 1;
}

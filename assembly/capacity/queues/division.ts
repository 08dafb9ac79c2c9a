// Turns the configured portions into guarantees and maximums.
import { MEM } from "../../../src/kernel/protocol";
import { Measure } from "../../../src/kernel/queue-protocol";
import { asRatio, compareShares, grain, roundDown } from "../calculator";
import { Partition } from "../partition";
import { Branch } from "./branch";
import { Part } from "./portion";

const NO_PART = new Part(Measure.Amount, 0);

export function divide(partition: Partition): void {
  const root = partition.root;
  root.guarantee.copy(partition.total);
  root.maximum.copy(partition.total);
  for (let i = 0; i < partition.branches.length; i++) {
    const above = partition.branches[i];
    const below = above.below;
    for (let j = 0; j < below.length; j++) {
      below[j].guarantee.clear();
      below[j].maximum.clear();
    }
    for (let j = 0; j < partition.total.length; j++) divideName(above, partition.total.nameAt(j));
    const byGuarantee = below.slice().sort(largerGuaranteeFirst);
    for (let j = 0; j < byGuarantee.length; j++) byGuarantee[j].position = j;
  }
}

/** Amounts come first, percentages are of the remainder, and weights split what is left. */
function divideName(above: Branch, name: i32): void {
  const whole = above.guarantee.get(name);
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
    const guarantee = roundDown(amount + remainder * ratio, grain());
    branch.guarantee.set(name, guarantee);
    branch.maximum.set(name, maximumOf(branch, name, above.maximum.get(name)));
    if (name !== MEM) continue;
    // A ratio needs no agents, so that applications can be submitted before any has joined.
    if (amounts === 0) branch.fraction = asRatio(above.fraction * ratio);
    else branch.fraction = whole === 0 ? above.fraction : (above.fraction * guarantee) / whole;
  }
}

function maximumOf(branch: Branch, name: i32, above: f64): f64 {
  const part = branch.queue.rules.sizeIn(branch.partition.id).maximum.partOf(name);
  return roundDown(
    part.measure === Measure.Amount ? min(part.value, above) : above * asRatio(part.value / 100),
    grain(),
  );
}

function guaranteedPart(branch: Branch, name: i32): Part {
  const rules = branch.queue.rules;
  const partition = branch.partition.id;
  return rules.mayUse(partition) ? rules.sizeIn(partition).guarantee.partOf(name) : NO_PART;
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

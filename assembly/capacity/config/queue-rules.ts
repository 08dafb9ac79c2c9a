// What a queue's rules say of one user, partition or name.
import { DEFAULT_PARTITION } from "../../../src/engine/kernel/constants";
import { Allotment, Portion, QueueRules, QueueSize } from "../../generated/scheduler";
import { UNIT } from "../../resources/entry";

export function weightOf(rules: QueueRules, user: i32): f64 {
  return rules.userWeights.has(user) ? rules.userWeights.get(user) : UNIT;
}

export function mayUse(rules: QueueRules, partition: i32): bool {
  const accessible = rules.accessible;
  return partition === DEFAULT_PARTITION || accessible === null || accessible.includes(partition);
}

export function sizeIn(rules: QueueRules, partition: i32): QueueSize {
  if (rules.sizes.has(partition)) return rules.sizes.get(partition);
  return rules.sizeInOthers === null ? rules.sizes.get(DEFAULT_PARTITION) : rules.sizeInOthers!;
}

export function allotmentOf(portion: Portion, name: i32): Allotment {
  return portion.byName.has(name) ? portion.byName.get(name) : portion.others;
}

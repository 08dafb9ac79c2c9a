// What a queue inherits, and what its rules say of one user, partition or name.
import { DEFAULT_PARTITION } from "../../../src/engine/kernel/constants";
import { Allotment, Portion, QueueRules, QueueSize, SizedBy } from "../../generated/scheduler";
import { UNIT } from "../../resources/entry";

/** Fills in what the rules do not state. */
export function inherit(rules: QueueRules, above: QueueRules): void {
  if (!rules.hasOrder) rules.order = above.order;
  if (!rules.hasGoesByPriority) rules.goesByPriority = above.goesByPriority;
  if (!rules.hasMinimumUserPercent) rules.minimumUserPercent = above.minimumUserPercent;
  if (!rules.hasUserLimitFactor) rules.userLimitFactor = above.userLimitFactor;
  if (!rules.hasMaxApplications) rules.maxApplications = above.maxApplications;
  if (!rules.hasMaxActive) rules.maxActive = above.maxActive;
  if (!rules.hasMasterPercent) rules.masterPercent = above.masterPercent;
  if (!rules.hasDefaultPriority) rules.defaultPriority = above.defaultPriority;
  if (!rules.hasIsPreemptable) rules.isPreemptable = above.isPreemptable;
  if (!rules.hasDefaultPartition) rules.defaultPartition = above.defaultPartition;
  if (rules.inheritsAccess) rules.accessible = above.accessible;
  if (above.isStopped) rules.isStopped = true;
  for (let i = 0; i < above.maximumAllocation.length; i++) {
    const name = above.maximumAllocation.nameAt(i);
    if (rules.maximumAllocation.get(name) === Infinity)
      rules.maximumAllocation.set(name, above.maximumAllocation.amountAt(i));
  }
  if (rules.userWeights.size === 0) {
    rules.userWeights = above.userWeights;
    return;
  }
  const users = above.userWeights.keys();
  for (let i = 0; i < users.length; i++) {
    if (!rules.userWeights.has(users[i])) rules.userWeights.set(users[i], above.userWeights.get(users[i]));
  }
}

export function weightOf(rules: QueueRules, user: i32): f64 {
  return rules.userWeights.has(user) ? rules.userWeights.get(user) : UNIT;
}

export function mayUse(rules: QueueRules, partition: i32): bool {
  const accessible = rules.accessible;
  return partition === DEFAULT_PARTITION || accessible === null || accessible.includes(partition);
}

/** NONE stands for a partition that no queue names. */
export function sizeIn(rules: QueueRules, partition: i32): QueueSize {
  if (rules.sizes.has(partition)) return rules.sizes.get(partition);
  return rules.sizeInOthers === null ? rules.sizes.get(DEFAULT_PARTITION) : rules.sizeInOthers!;
}

export function isCapacity(size: QueueSize): bool {
  return size.sizedBy === SizedBy.Percent || size.sizedBy === SizedBy.Parts;
}

/** In any partition. */
export function statesCapacity(rules: QueueRules): bool {
  const others = rules.sizeInOthers;
  return (
    rules.sizes.values().some((size: QueueSize): bool => isCapacity(size)) || (others !== null && isCapacity(others))
  );
}

export function allotmentOf(portion: Portion, name: i32): Allotment {
  return portion.byName.has(name) ? portion.byName.get(name) : portion.others;
}

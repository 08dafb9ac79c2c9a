import type { QueueOptions } from "../engine/scheduler/option-types.js";
import type { Inherited } from "./inherited.js";
import { clusterKey, queueKey } from "./keys.js";
import { readLeafOrder } from "./ordering.js";
import type { Properties } from "./properties.js";
import { invalidKey, named } from "./report.js";
import { COUNT, type Range, WHOLE, atLeast, readNumber, tidy } from "./values.js";

const UNSET_OR_COUNT: Range = { ...COUNT, minusOne: "the default" };

type SharedName = "minimum-user-limit-percent" | "user-limit-factor" | "maximum-am-resource-percent";

function readMaxApplications(properties: Properties, path: string): number | undefined {
  const own = readNumber(properties, queueKey(path, "maximum-applications"), UNSET_OR_COUNT) ?? -1;
  const shared = readNumber(properties, clusterKey("global-queue-max-application"), UNSET_OR_COUNT) ?? -1;
  return own >= 0 ? own : shared > 0 ? shared : undefined;
}

/** States all that the scheduler would otherwise inherit or default in its own way. */
export function readLeaf(properties: Properties, path: string, inherited: Inherited): QueueOptions {
  /** The leaf's own value or the cluster's, and never a parent's. */
  function read(name: SharedName, range: Range, fallback: number): [value: number, key: string] {
    const shared = readNumber(properties, clusterKey(name), range) ?? fallback;
    const own = readNumber(properties, queueKey(path, name), range);
    return own === undefined ? [shared, clusterKey(name)] : [own, queueKey(path, name)];
  }
  const [percent, percentKey] = read("minimum-user-limit-percent", { min: 0, max: 100 }, 100);
  const [factor] = read("user-limit-factor", { min: 0, minusOne: "no limit" }, 1);
  const [masterShare, masterKey] = read("maximum-am-resource-percent", {}, 0.1);
  for (const { key, weight } of inherited.userWeights.values()) {
    if (tidy(weight * percent) <= 100) continue;
    const most = `${tidy(100 / percent)} in ${named(path)}, which is 100 / ${named(percentKey)}`;
    invalidKey(key, `is ${weight}, but can be at most ${most}; lower either`);
  }
  const maxApplications = readMaxApplications(properties, path);
  return {
    order: readLeafOrder(properties, path),
    minimumUserPercent: percent,
    userLimitFactor: factor === -1 ? Infinity : factor,
    userWeights: Object.fromEntries([...inherited.userWeights].map(([user, { weight }]) => [user, weight])),
    ...(maxApplications !== undefined && { maxApplications }),
    maxMasterPercent: tidy(atLeast(properties, masterKey, masterShare, 0) * 100),
    ...(inherited.maximumAllocation.size > 0 && { maximumAllocation: Object.fromEntries(inherited.maximumAllocation) }),
    defaultPriority: readNumber(properties, queueKey(path, "default-application-priority"), WHOLE) ?? 0,
    defaultPartition: inherited.defaultLabel,
    stopped: inherited.stopped,
    preemptable: inherited.preemptable,
  };
}

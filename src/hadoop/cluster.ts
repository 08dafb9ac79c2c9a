import { MAX_UNITS } from "../engine/resources/amount.js";
import type { HeartbeatOptions } from "../engine/scheduler/option-types.js";
import { SITE_KEYS, clusterKey } from "./keys.js";
import type { Properties } from "./properties.js";
import { invalidKey } from "./report.js";
import { COUNT, type Range, WHOLE, atLeast, badValue, readBoolean, readNumber } from "./values.js";

const RESOURCE_PACKAGE = "org.apache.hadoop.yarn.util.resource.";

export const ALLOCATION: Range = { whole: true, min: 1, max: MAX_UNITS };

/** The settings that belong to no queue, but bear on how queues are read. */
export interface Cluster {
  calculator: "memory" | "dominant";
  isLegacy: boolean;
  minimumAllocation: { mem: number; cpus: number };
  maximumAllocation: { mem: number; cpus: number };
  /** The default of every queue. */
  maxActiveApplications: number;
}

function readCalculator(properties: Properties): Cluster["calculator"] {
  const key = clusterKey("resource-calculator");
  const text = properties.get(key)?.trim() ?? "DefaultResourceCalculator";
  const name = text.slice(text.lastIndexOf(".") + 1);
  if (name === "DefaultResourceCalculator") return "memory";
  if (name === "DominantResourceCalculator") return "dominant";
  const classes = ["Default", "Dominant"].map((kind) => `${RESOURCE_PACKAGE}${kind}ResourceCalculator`);
  return badValue(key, classes.join(" or "), text);
}

function readBounds(properties: Properties, keys: [string, string], defaults: [number, number]): [number, number] {
  const least = readNumber(properties, keys[0], ALLOCATION) ?? defaults[0];
  const most = readNumber(properties, keys[1], ALLOCATION) ?? defaults[1];
  if (least > most)
    invalidKey(keys[0], `is ${least}, more than the ${most} of ${keys[1]}; lower it or raise the other`);
  return [least, most];
}

export function readCluster(properties: Properties): Cluster {
  if (properties.get(SITE_KEYS.schedulerClass)?.trim().endsWith("CapacityScheduler") === false) {
    properties.report.add("UNSUPPORTED_PROPERTY", SITE_KEYS.schedulerClass, "Fairlot follows the CapacityScheduler");
  }
  const mem = readBounds(properties, [SITE_KEYS.minimumMem, SITE_KEYS.maximumMem], [1024, 8192]);
  const cpus = readBounds(properties, [SITE_KEYS.minimumCpus, SITE_KEYS.maximumCpus], [1, 4]);
  return {
    calculator: readCalculator(properties),
    isLegacy: readBoolean(properties, clusterKey("legacy-queue-mode.enabled")) ?? true,
    minimumAllocation: { mem: mem[0], cpus: cpus[0] },
    maximumAllocation: { mem: mem[1], cpus: cpus[1] },
    maxActiveApplications: readNumber(properties, clusterKey("max-parallel-apps"), COUNT) ?? Infinity,
  };
}

function readMaxContainers(properties: Properties): number {
  const key = clusterKey("per-node-heartbeat.maximum-container-assignments");
  const switchKey = clusterKey("per-node-heartbeat.multiple-assignments-enabled");
  if (readBoolean(properties, switchKey) === false) {
    properties.ignore(key, `${switchKey} is false`);
    return 1;
  }
  const count = readNumber(properties, key, WHOLE) ?? 100;
  return count === -1 ? Infinity : atLeast(properties, key, count, 1);
}

export function readHeartbeat(properties: Properties): HeartbeatOptions {
  const offSwitchKey = clusterKey("per-node-heartbeat.maximum-offswitch-assignments");
  const node = readNumber(properties, clusterKey("node-locality-delay"), { ...COUNT, minusOne: "none" }) ?? 40;
  const rack = readNumber(properties, clusterKey("rack-locality-additional-delay"), WHOLE) ?? -1;
  return {
    maxContainers: readMaxContainers(properties),
    maxOffSwitch: atLeast(properties, offSwitchKey, readNumber(properties, offSwitchKey, WHOLE) ?? 1, 1),
    nodeLocalityDelay: Math.max(node, 0),
    // Hadoop adds the two, even when the first is -1.
    rackLocalityDelay: rack < 0 ? undefined : Math.max(rack + Math.min(node, 0), 0),
    rackLocalityReset: readBoolean(properties, clusterKey("rack-locality-full-reset")) ?? true,
    continueLooking: readBoolean(properties, clusterKey("reservations-continue-look-all-nodes")) ?? true,
  };
}

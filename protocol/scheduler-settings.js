// What `configure` tells a scheduler. The host has filled in the defaults, and what each queue inherits.
import { choice, list, map, optional, partial, record } from "./describe.js";
import { flag, int, item, limits, number, partition, quantities, resourceName } from "./values.js";

/** A queue's part of its parent in one name. An amount is in thousandths. */
const Allotment = record("Allotment", { measure: choice("Measure", ["Percent", "Weight", "Amount"]), value: number });
const Portion = record("Portion", { byName: map(resourceName, Allotment), others: Allotment });
const QueueSize = record("QueueSize", { guarantee: Portion, maximum: Portion });

const QueueRules = record("QueueRules", {
  path: item,
  /** NONE for the root. */
  parentIndex: int,
  aliases: list(item),
  priority: int,
  order: choice("Order", { Fifo: "fifo", Fair: "fair", FairByDemand: "fair-by-demand" }),
  goesByPriority: flag,
  minimumUserPercent: number,
  userLimitFactor: number,
  /** In thousandths, so that their sums are exact. */
  userWeights: map(item, number),
  /** NONE for its part of the scheduler's. */
  maxApplications: number,
  maxActive: number,
  masterPercent: number,
  maximumAllocation: limits,
  defaultPriority: number,
  isStopped: flag,
  isPreemptable: flag,
  /** Absent for all. */
  accessible: optional(list(partition)),
  defaultPartition: partition,
  /** The unlabelled partition is always among these. */
  sizes: map(partition, QueueSize),
  sizeInOthers: optional(QueueSize),
});

const PreemptionSettings = record("PreemptionSettings", {
  isOn: flag,
  /** Whether it is on, and does more than observe. */
  kills: flag,
  graceMs: number,
  minimumRunMs: number,
  tolerance: number,
  // These three are for heartbeats.
  intervalMs: number,
  roundFraction: number,
  reclaimFraction: number,
});

const HeartbeatSettings = record("HeartbeatSettings", {
  maxContainers: number,
  maxOffSwitch: number,
  nodeLocalityDelay: number,
  /** NONE for a delay that follows from the ask. */
  rackLocalityDelay: number,
  rackLocalityReset: flag,
  continueLooking: flag,
});

/** One that is absent stays as it is. */
export const SETTINGS = partial({
  /** Parents first. */
  queues: list(QueueRules),
  queueOrder: choice("QueueOrder", { Utilization: "utilization", Priority: "priority" }),
  placement: choice("Placement", { Spread: "spread", BestFit: "best-fit", LeastFragmentation: "least-fragmentation" }),
  backfill: flag,
  holdAfterSeconds: number,
  holdLimitSeconds: number,
  preemption: PreemptionSettings,
  calculator: choice("CalculatorKind", { Exact: "exact", Memory: "memory", Dominant: "dominant" }),
  minimumAllocation: quantities,
  maximumAllocation: limits,
  maxApplications: number,
  maxPriority: number,
  sharedPartitions: list(partition),
  heartbeat: HeartbeatSettings,
});

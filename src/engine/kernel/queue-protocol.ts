// The scheduler's part of the wire format, in the notation of protocol.ts. Queues, users, asks and racks are items.
//
//   portion    Measure, value, [name, Measure, value]
//   size       the portion guaranteed, the portion at most
//   queue      path, its parent's index or NONE, [alias], priority, Order, whether sub-queues go by priority,
//              minimum user percent, user limit factor, [user, weight], most applications or NONE, most active,
//              master percent, maximum allocation as quantities, default priority, stopped, preemptable,
//              NONE for all or [accessible partition], default partition, size, [partition or NONE for others, size]
//   terms      ask, bundle, GPU share, count, order, partition or NONE, constraints, AskFlag bits, estimate in ms,
//              [agent's id as an item, count], [rack, count]
//   container  id, application, ask, agent, shown, GPU share, Locality, [GPU index]
//   for        the application and the ask that a victim makes room for, or NONE twice
//   outcome    each placed container and NONE, [container, for] marked, [container] unmarked, [container, for] preempted,
//              the next time or Infinity
//   usage      time before which containers are presumed endless, [run time],
//              [queue, usage, time unserved, long run, the level's rise, time held, time of the last ending,
//              [user, usage, time unserved, long run]]
//   plan       application, ask, [ask, agent, Locality, [GPU index]]

export const DEFAULT_PARTITION = 0;
/** An agent keeps a number for each of its GPUs. */
export const MAX_GPUS = 4096;
/** How many kinds of ask least-fragmentation remembers. */
export const MAX_PATTERNS = 256;

/** The most containers that one call places or claims, and so the largest gang. */
export const MAX_PLACED = 1000000;
/** The most that an engine has at once. They take about 1.5 GiB of the kernel's 4. */
export const MAX_CONTAINERS = 10000000;
/** How many of a partition's latest run times set the patience of its holds. */
export const RUN_TIMES_KEPT = 31;

/** A share of a GPU is counted in this many steps of a thousandth. It is a power of two, so that sums are exact. */
const SHARE_STEPS = 1048576;

/** In thousandths, rounded down so that n shares of 1/n fit on one GPU. The slack is for a float such as 1 - 0.9. */
export function gpuPartOf(share: number): number {
  return Math.floor(share * 1000 * SHARE_STEPS + 0.001) / SHARE_STEPS;
}

export enum QueueOp {
  /** Setting bits, and in their order each setting that they name → status */
  Configure,
  /** now, application, queue's alias, user, priority or NaN, [terms] → status, whether cpus go uncounted */
  Submit,
  /** now, application, whether counts are added, [terms, and if so Unstated bits] → status, whether cpus go uncounted */
  Ask,
  /** now, application → status, losses */
  Finish,
  /** now, container id → whether it was live */
  Release,
  /**
   * now, id or NONE, application, ask, agent, bundle, GPU share, Locality, master, NONE or [GPU index]
   * → status, container
   */
  Adopt,
  /** now → outcome. It must be the first with a result in its batch, since parts of `placed`, each up to a NONE, may come first. */
  Schedule,
  /** now, agent, whether to record → status, outcome, and if so [depth, queue or NONE, application, ask, Verdict, Hindrance] */
  Heartbeat,

  /** application → status, active, queue, user, priority, shown used, shown reserved, headroom, [ask, count, opportunities] */
  ReadApplication,
  /** → [container, whether it is preempted] */
  ListContainers,
  /**
   * partition → for each queue, depth first and in service order: path, quantities guaranteed, at most, used and pending,
   * active and pending applications, [user, active, quantities used and at most], the number of sub-queues
   */
  ReadQueues,
  /** → each Counter */
  ReadCounters,
  /** → the numbers of agents, active agents, containers and reservations, [partition, and as ReadQueues] */
  ReadTotals,
  /** now, application → status, [Wait, ask, agents, queue, user, other application, name, bound, used, wanted] */
  Explain,

  /** → [application, serial, active, queue, user, priority, last turn, time last served, [terms with a shown bundle, the counts of RestoreAsk]] */
  DumpApplications,
  /** → [container, ContainerFlag bits, time started, time of its expected end, time marked, for] */
  DumpContainers,
  /** → as RestoreDriver, and as RestoreHistory without its last word */
  DumpHistory,
  /** → [partition, usage, [as RestoreHold], [as RestoreClaim]] */
  DumpPartitions,
  /** whether a heartbeat decided last, the minute of the last step */
  RestoreDriver,
  /** application, active, queue, user, priority, last turn, time last served → status */
  RestoreApplication,
  /** application, terms, times since which it waits and holds, time before which it presumes
   * containers endless, liftings, Yield, opportunities, retries, attempts to borrow → status */
  RestoreAsk,
  /** as Adopt without `now`, then as DumpContainers has them; it need not fit → status */
  RestoreContainer,
  /**
   * the last round's time, whether anything has changed
   * since, the time when a spared container is old enough, asks seen since the last weighing, asks between weighings,
   * [bundle without gpus, gpus, constraints, seen, weight], whether to report preempted containers again
   */
  RestoreHistory,
  /** partition, usage → status */
  RestoreUsage,
  /** plan, the start by the estimates or -Infinity → status */
  RestoreHold,
  /** plan, [victim's id] → status */
  RestoreClaim,
}

/** Whether an ask has let others fill the room before it holds. */
export enum Yield {
  Never,
  Now,
  Before,
}

export enum Setting {
  /** [queue], parents first */
  Queues = 1,
  /** whether the top-level queues go by priority */
  QueueOrder = 2,
  /** Placement */
  Placement = 4,
  Backfill = 8,
  /** ms */
  HoldAfter = 16,
  /** on, grace, interval and minimum run in ms, the fractions for a round, tolerance and reclaiming, observe only */
  Preemption = 32,
  /** CalculatorName */
  Calculator = 64,
  /** quantities */
  MinimumAllocation = 128,
  /** quantities */
  MaximumAllocation = 256,
  MaxApplications = 512,
  MaxPriority = 1024,
  /** [partition] */
  SharedPartitions = 2048,
  /** most containers, most off-switch, node delay, rack delay or NONE, rack reset, continue looking */
  Heartbeat = 4096,
  /** ms */
  HoldLimit = 8192,
}

export enum Measure {
  Percent,
  Weight,
  Amount,
}

export enum Order {
  Fifo,
  Fair,
  FairByDemand,
}

export enum Placement {
  Spread,
  BestFit,
  LeastFragmentation,
}

export enum CalculatorName {
  Exact,
  Memory,
  Dominant,
}

export enum Locality {
  Node,
  Rack,
  OffSwitch,
}

export enum AskFlag {
  Gang = 1,
  Master = 2,
  /** It takes only the agents and racks that it prefers. */
  Strict = 4,
  /** It stated racks, so a preferred agent also needs its rack. */
  HasRacks = 8,
}

/** What an ask that is added to leaves as it was. */
export enum Unstated {
  /** These three are the same bits as in AskFlag. */
  Gang = 1,
  Master = 2,
  Strict = 4,
  Demand = 8,
  Order = 16,
  Partition = 32,
  Constraints = 64,
  Estimate = 128,
}

export enum ContainerFlag {
  /** A reservation, which is not on its agent yet and has no id. */
  Reserved = 1,
  /** It asked for the unlabelled partition, and runs in a shared one. */
  Borrowed = 2,
  /** Only on the wire. */
  Preempted = 4,
  /** The call that placed it has undone that. */
  TakenBack = 8,
  /** A master that started before its application had asked for anything else. */
  Bare = 16,
}

export enum Verdict {
  Accepted,
  Skipped,
  Rejected,
  Allocated,
  Reserved,
  ReReserved,
}

/** Why a heartbeat went past a queue or an ask. */
export enum Hindrance {
  None,
  PartitionClosed,
  NoDemand,
  QueueAtMaximum,
  UserAtLimit,
  NoHeadroom,
  ReservationRule,
  MasterCannotBorrow,
  UnlabelledFirst,
  AgentInactive,
  AgentTooSmall,
  AgentFull,
  Constraints,
  LocalityDelay,
  NotPreferred,
  NothingToUnreserve,
  GangIncomplete,
  ContainerLimit,
}

/** Why an application or an ask waits. */
export enum Wait {
  None,
  NoAgents,
  ActiveLimit,
  MasterLimit,
  UserMasterLimit,
  MasterFirst,
  PartitionClosed,
  OverQueueMaximum,
  OverUserLimit,
  TooLargeForAgents,
  GangTooLarge,
  QueueAtMaximum,
  UserAtLimit,
  KeptForEarlier,
  AgentInactive,
  Constraints,
  NotPreferred,
  AgentTooSmall,
  NotEnoughFree,
  Unreleased,
  Reserved,
  Held,
  Promised,
  GangIncomplete,
  MastersInTheWay,
  BareMasterLimit,
  NoRoomForWork,
  /** other ask */
  StartsTogether,
  NoRoomTogether,
  NeverTogether,
  Holding,
  HoldingByEstimates,
  HoldingLimits,
  BehindEndless,
  Preempting,
  Claimed,
  ContainerLimit,
  NextCall,
}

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
//   outcome    each placed container and NONE, [container] marked and preempted, the next time or Infinity

export const DEFAULT_PARTITION = 0;
/** An agent keeps a number for each of its GPUs. */
export const MAX_GPUS = 4096;
/** How many kinds of ask least-fragmentation remembers. */
export const MAX_PATTERNS = 256;

export enum QueueOp {
  /** Setting bits, and in their order each setting that they name → status */
  Configure,
  /** now, application, queue's alias, user, priority or NaN, [terms] → status, whether cpus go uncounted */
  Submit,
  /** now, application, whether counts are added, [terms, and if so Unstated bits] → status, whether cpus go uncounted */
  Ask,
  /** application → status, losses */
  Finish,
  /** container id → whether it was live */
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
  /** → [container] */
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

  /** → [application, serial, active, queue, user, priority, last container id, [terms with a shown bundle, the counts of RestoreAsk]] */
  DumpApplications,
  /** → [container, ContainerFlag bits, time started, time of its expected end, time marked] */
  DumpContainers,
  /** → as RestoreHistory, and then [application, ask, times overtaken, has way] */
  DumpHistory,
  /** application, active, queue, user, priority, last container id → status */
  RestoreApplication,
  /** application, terms, time since which it waits, opportunities, retries, attempts to borrow → status */
  RestoreAsk,
  /** as Adopt without `now`, then as DumpContainers has them; it need not fit → status */
  RestoreContainer,
  /**
   * the last round's time, whether anything has changed since, the time when a spared container is old enough,
   * [promised agent], asks seen since the last weighing, asks between weighings, [bundle, constraints, seen, weight]
   */
  RestoreHistory,
  /** application, ask, times overtaken, has way → status */
  RestoreHold,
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
  /** Calculator */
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

export enum Calculator {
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
  Preempted = 4,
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
}

/** Why an application or an ask waits. */
export enum Wait {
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
}

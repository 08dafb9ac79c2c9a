// The wire format. Both the host and the kernel compile this file, so it holds only enums and constants.
//
// A batch is a run of 64-bit floats. A command is its opcode, the number of words that follow, and its arguments.
// Results follow each other in the order of the commands. Below, `a, b → c` gives arguments and result, `[x]` is a
// count and then that many x, and ids are slots or symbols, with NONE for "no such thing".
//
//   bundle      the LANES plain amounts, [kind, amount, copies, [begin, end]]
//   shown       a bundle in a result: the index of one that this batch has already shown, or minus its length and it
//   quantities  [name, amount]
//   floor       [quantities]
//   key         [word]: a text as numbers that sort as the text does
//   losses      [offer id], [task or container id]
//   status      a Status, and what its comment lists; the rest of a result is there only after Ok

export const NONE = -1;
/** Plain cpus, mem, disk and gpus have columns of their own, and these name symbols. */
export const LANES = 4;
export const CPUS = 0;
export const MEM = 1;
export const GPUS = 3;
export const ROOT_ROLE = 0;
export const NO_CONSTRAINTS = 0;

export enum Op {
  /** → the bytes that are live after a collection, and the bytes of the whole memory. No engine sends it. */
  MeasureMemory = -1,

  /** id, name, KindFlag bits, role, origin kind, identity key, volume key */
  DefineKind,
  /** id, parent, key */
  DefineRole,
  /** id, [constraints that admit it] */
  DefineAttributes,
  /** id, [attributes that it admits] */
  DefineConstraints,
  /** id, key */
  DefinePartition,
  /** Space, [id] */
  Forget,
  /** → records visited, and for each Space [id in use] */
  ListSymbols,

  /** bundle, bundle → whether the first contains the second, shown sum, shown difference */
  Combine,
  /** bundle, bundle → whether the first contains the second */
  Contains,
  /** bundle, quantities → shown */
  Shrink,

  /** shuffled, seed, filter GPU agents, offer timeout in ms, floor, [name left out of shares] */
  Configure,
  /** agent, attributes, bundle, and for a scheduler its id as an item, rack, partition → status */
  AddAgent,
  /** agent, attributes or NONE, whether a bundle follows, bundle, with attributes their rack → status, losses */
  UpdateAgent,
  /** agent → status, losses */
  RemoveAgent,
  /** agent → status, losses */
  DeactivateAgent,
  /** agent → status */
  ActivateAgent,
  /** framework, key, then as UpdateFramework → status */
  AddFramework,
  /** framework, Capability bits, [role, suppressed, constraints, whether a floor follows, floor] → status, losses */
  UpdateFramework,
  /** framework → status, losses */
  RemoveFramework,
  /** framework → status, losses */
  DeactivateFramework,
  /** framework → status */
  ActivateFramework,
  /** framework, [role] or NONE for all → status */
  Suppress,
  /** as Suppress */
  Revive,
  /** role, guaranteed quantities, limiting quantities → status */
  SetQuota,
  /** role, weight */
  SetWeight,
  /**
   * now → for each grant its offer as that then stands (id, framework, role, agent, shown), and NONE.
   * It must be the first with a result in its batch, since that may come in several parts of this form.
   */
  Allocate,
  /**
   * now, refusal in ms, [offer id], [Operation and its arguments]
   * → the offers' status, and whatever that is, [task or NONE, and the operation's status if the offers' was Ok]
   */
  Accept,
  /** now, refusal in ms, [offer id] */
  Decline,
  /** task → the task, or NONE if it was not live */
  Release,
  /** task, framework, role, agent, bundle → status, losses */
  Adopt,

  /** → [agent, serial, active, attributes, shown total, shown used, shown free, and for a scheduler partition] */
  ListAgents,
  /** → [framework, active, Capability bits, [role, subscribed, suppressed, constraints, grants, has floor, floor]] */
  ListFrameworks,
  /**
   * → [role, weight, grants, own entry's grants, share,
   *    quantities guaranteed, limiting, reserved, held reserved and held plain]
   */
  ListRoles,
  /** → [time made, id, framework, role, agent, shown] */
  ListOffers,
  /** → [task, framework, role, agent, shown] */
  ListTasks,
  /** now → [time of expiry, framework, role, agent, shown] */
  ListRefusals,
  /**
   * now → each Counter, the numbers of agents, active agents, frameworks, offers, tasks and refusals,
   *       quantities in total, held and owed to guarantees
   */
  ReadTotals,
  /** now, framework, agent, whether all agents are meant → status, [Cause, agents, role, what the Cause lists] */
  Explain,

  /** Counter, value */
  RestoreCounter,
  /** as Adopt, but it need not fit */
  RestoreTask,
  /** time made, framework, role, agent, bundle → status */
  RestoreOffer,
  /** time of expiry, framework, role, agent, bundle → status */
  RestoreRefusal,
  /** role, grants, own entry's grants */
  RestoreRoleGrants,
  /** framework, role, grants → status */
  RestoreFrameworkGrants,

  /** A QueueOp is sent as this plus its own number. */
  FirstQueueOp,
}

export enum Operation {
  /** task, bundle */
  Launch,
  /** task: a launch of the bundle that the operation before it launched */
  LaunchAgain,
  /** This and the rest: the bundle consumed, the bundle produced */
  Reserve,
  Unreserve,
  CreateVolume,
  DestroyVolume,
}

export enum Status {
  Ok,
  UnknownAgent,
  UnknownFramework,
  DuplicateId,
  /** role */
  NotSubscribed,
  /** name */
  SumTooLarge,
  /** shown: the reservations and volumes that a new total cannot hold */
  TotalTooSmall,
  /** role, name, promised amount, limit */
  PromisedOverLimit,
  /** role, name, the sub-roles' sum, guarantee */
  SubRolesOverGuarantee,
  MixedOffers,
  /** offer id */
  StaleOffer,
  /** shown: what was wanted, shown: what there is */
  Insufficient,
  /** role: the offer's */
  WrongRole,
  DuplicateVolume,
  VolumeInUse,
  UnknownApplication,
  /** ask */
  UnknownAsk,
  /** [leaf] */
  UnknownQueue,
  /** queue */
  NotALeaf,
  /** queue */
  QueueStopped,
  /** queue, its applications */
  QueueBusy,
  /** queue, limit, whether that is the user's */
  TooManyApplications,
  /** ask, queue, name, amount, maximum */
  AskTooLarge,
  /** ask, queue, partition */
  PartitionClosed,
  /** index */
  GpuTaken,
  /** ask, count */
  GangTooLarge,
  TooManyContainers,
  /** A stored hold or claim does not agree with the asks, agents or containers. */
  BadPlan,
}

export enum Cause {
  FrameworkInactive,
  NoRoles,
  NoAgents,
  AgentInactive,
  /** Capability */
  MissingCapability,
  NothingFree,
  Overdrawn,
  /** From here on, a cause is found for each role. */
  Suppressed,
  Constraints,
  ReservedForOthers,
  /** name, limiting role, limit, consumed, room */
  Limit,
  /** name, required, available */
  Headroom,
  /** floor, and as quantities the number of agents that are short of each name */
  BelowFloor,
  /** ms until the first agent is clear of its refusals */
  Refused,
}

/** The tables in which the host interns what the kernel knows only by number. */
export enum Space {
  Name,
  Item,
  Kind,
  Role,
  Attributes,
  Constraints,
  Partition,
  Count,
}

export enum KindFlag {
  Scalar = 1,
  /** Scalar, unreserved and not revocable. */
  Plain = 2,
  Reserved = 4,
  Revocable = 8,
  Shared = 16,
  /** Has two or more reservations. */
  Refined = 32,
  Indivisible = 64,
  Volume = 128,
  /** Its members are Item symbols. */
  Set = 256,
}

export enum Capability {
  Gpus = 1,
  Revocable = 2,
  Shared = 4,
  Refinement = 8,
}

export enum Counter {
  AgentsJoined,
  Cycles,
  OffersMade,
  OffersRescinded,
  TasksStarted,
  ApplicationsSubmitted,
  /** The highest id that a container has had. */
  LastContainerId,
  ContainersPreempted,
  Count,
}

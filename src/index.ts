export { createAllocator, createAllocatorSync } from "./allocator/create.js";
export type {
  Allocator,
  AllocatorOptions,
  AllocatorSync,
  Capability,
  FrameworkSpec,
  Offer,
  OfferReasonCode,
  Operation,
  OperationResult,
  Quota,
  RefusalOptions,
  RoleNode,
  Task,
  TaskSpec,
} from "./allocator/types.js";
export type {
  AgentSpec,
  AgentState,
  AgentUpdate,
  Attributes,
  Constraint,
  Constraints,
  Losses,
  Metric,
  Reason,
} from "./engine/types.js";
export type { Warning } from "./engine/warning.js";
export { type ErrorCode, FairlotError } from "./errors.js";
export { type HadoopLoadOptions, hadoopOptions } from "./hadoop/options.js";
export type { ResourceJson } from "./resources/mesos-types.js";
export { Resources, type ResourcesInput } from "./resources/resources.js";
export { createScheduler, createSchedulerSync } from "./scheduler/create.js";
export type {
  HeartbeatOptions,
  Placement,
  PreemptionOptions,
  QueueOptions,
  SchedulerOptions,
  SchedulerSettings,
} from "./scheduler/option-types.js";
export type {
  Activity,
  ApplicationSpec,
  ApplicationState,
  Ask,
  Container,
  ContainerSpec,
  Decisions,
  QueueNode,
  Scheduler,
  SchedulerSync,
  Victim,
  WaitReasonCode,
} from "./scheduler/types.js";

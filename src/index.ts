export { createAllocator, createAllocatorSync } from "./engine/allocator/create.js";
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
} from "./engine/allocator/types.js";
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
} from "./engine/common/types.js";
export type { Warning } from "./engine/common/warning.js";
export { type ErrorCode, FairlotError } from "./engine/errors.js";
export { type HadoopLoadOptions, hadoopOptions } from "./hadoop/options.js";
export type { ResourceJson } from "./engine/resources/mesos-types.js";
export { Resources, type ResourcesInput } from "./engine/resources/resources.js";
export { createScheduler, createSchedulerSync } from "./engine/scheduler/create.js";
export type {
  HeartbeatOptions,
  Placement,
  PreemptionOptions,
  QueueOptions,
  SchedulerOptions,
  SchedulerSettings,
} from "./engine/scheduler/option-types.js";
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
} from "./engine/scheduler/types.js";

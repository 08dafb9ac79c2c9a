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
export { type ErrorCode, FairlotError } from "./errors.js";
export type { ResourceJson } from "./resources/mesos-types.js";
export { Resources, type ResourcesInput } from "./resources/resources.js";

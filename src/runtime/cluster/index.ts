export { createCluster } from "./create.js";
export type { JobDescription, JobSpec } from "./job-spec.js";
export type * from "./types.js";
export type {
  AgentOptions,
  Isolation,
  IsolationFeature,
  PerfSample,
  Program,
  TaskReason,
  TaskState,
  Usage,
} from "../agent/index.js";
export type {
  Attributes,
  Constraint,
  Constraints,
  DiskJson,
  DiskSourceJson,
  ForecastReason,
  HeartbeatOptions,
  LabelsJson,
  Placement,
  PreemptionOptions,
  QueueNode,
  QueueOptions,
  QueueOrder,
  QueueSize,
  QueueTemplate,
  Reason,
  ReservationJson,
  ResourceJson,
  Resources,
  ResourcesInput,
  SchedulerSettings,
  WaitReason,
  WaitReasonCode,
  Warning,
} from "../../index.js";

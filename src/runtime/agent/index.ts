export { startAgent } from "./start.js";
export type {
  Agent,
  AgentInfo,
  AgentOptions,
  Gpu,
  Isolation,
  LaunchSpec,
  PerfSample,
  Task,
  TaskReason,
  TaskResult,
  TaskState,
  Usage,
} from "./types.js";

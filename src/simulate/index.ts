export { readTrace } from "../files/traces/read-trace.js";
export type { Trace, TraceFormat, TraceJob, TraceSummary } from "../files/traces/types.js";
export { simulate } from "./simulate.js";
export { sweep } from "./sweep.js";
export type {
  Details,
  JobOutcome,
  Progress,
  QueueResult,
  Run,
  SimulateOptions,
  SimulationResult,
  SweepOptions,
} from "./types.js";

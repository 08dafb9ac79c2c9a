export { createCluster } from "./create.js";
export type {
  Attempt,
  Cluster,
  ClusterAgent,
  ClusterOptions,
  EtcdOptions,
  Job,
  JobResult,
  JobSpec,
  JobState,
  JobTask,
  LogOptions,
} from "./types.js";

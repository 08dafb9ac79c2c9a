export { createCluster } from "./create.js";
export type { Attempt, Cluster, ClusterOptions, Job, JobResult, JobSpec, JobState, JobTask } from "./types.js";

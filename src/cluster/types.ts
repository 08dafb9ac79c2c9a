import type { AgentOptions, Program, TaskReason, TaskState, Usage } from "../agent/types.js";
import type { Constraints, Reason } from "../engine/types.js";
import type { Warning } from "../engine/warning.js";
import type { Resources, ResourcesInput } from "../resources/resources.js";
import type { SchedulerSettings } from "../scheduler/option-types.js";
import type { WaitReasonCode } from "../scheduler/types.js";

/** The scheduler's settings, such as `queues` and `preemption`, and these. */
export interface ClusterOptions extends SchedulerSettings {
  /** Where jobs and their output are kept. By default, a new temporary directory. */
  workDir?: string | undefined;
  /** The options of this machine's agent, or false for none. */
  agent?: Partial<AgentOptions> | false | undefined;
  /** After this time, an ended job is forgotten and its files are removed. A week by default. */
  keepFinishedSeconds?: number | undefined;
  /** Called when a job has been stored, and whenever it or one of its tasks has changed. */
  onChange?: ((job: Job) => void) | undefined;
  /** `process.emitWarning` by default. */
  onWarning?: ((warning: Warning) => void) | undefined;
}

export interface JobSpec extends Program {
  /** A new one by default. Submitting the same job again under its id returns the one that is there. */
  id?: string | undefined;
  /** What each task takes. It may be left out if there is a `gpuShare`. */
  resources?: ResourcesInput | undefined;
  gpuShare?: number | undefined;
  queue?: string | undefined;
  /** A label for fairness, not a system user. `"default"` by default. */
  user?: string | undefined;
  priority?: number | undefined;
  /** How many tasks run the command. 1 by default. */
  count?: number | undefined;
  /** Start all the tasks at once, and stop them all if one fails. */
  gang?: boolean | undefined;
  /** How often a task, or a gang, is run again after a failure. 0 by default. */
  retries?: number | undefined;
  /** For backfill. `timeoutSeconds` by default. */
  estimateSeconds?: number | undefined;
  partition?: string | undefined;
  constraints?: Constraints | undefined;
}

export type JobState = "JOB_PENDING" | "JOB_RUNNING" | "JOB_FINISHED" | "JOB_FAILED" | "JOB_KILLED";

/** One run of a task. Its paths are on its agent's machine. */
export interface Attempt {
  state: TaskState | "TASK_PENDING" | "TASK_STARTING";
  agentId?: string | undefined;
  gpus?: readonly string[] | undefined;
  startedAt?: number | undefined;
  finishedAt?: number | undefined;
  sandboxPath?: string | undefined;
  stdoutPath?: string | undefined;
  stderrPath?: string | undefined;
  exitCode?: number | undefined;
  reason?: TaskReason | "REASON_PREEMPTED" | "REASON_GANG_STOPPED" | "REASON_AGENT_LOST" | undefined;
  message?: string | undefined;
  /** Once it has ended. */
  usage?: Usage | undefined;
}

/** A task with its current attempt. */
export interface JobTask extends Attempt {
  /** Its rank, from 0. */
  index: number;
  /** From 1. */
  attempt: number;
  /** The last ten attempts before this one, oldest first. */
  earlier: readonly Attempt[];
}

export interface JobResult {
  /** It is JOB_PENDING or JOB_RUNNING only if the cluster was closed first. */
  state: JobState;
  /** Why it failed. */
  message?: string | undefined;
  tasks: JobTask[];
}

/** It stays up to date for as long as the cluster is open. */
export interface Job {
  readonly id: string;
  readonly command: readonly string[];
  readonly resources: Resources;
  readonly gpuShare: number | undefined;
  /** The leaf's whole path. */
  readonly queue: string;
  readonly user: string;
  readonly count: number;
  readonly gang: boolean;
  readonly submittedAt: number;
  readonly finishedAt: number | undefined;
  readonly state: JobState;
  readonly message: string | undefined;
  readonly tasks: JobTask[];
  /** It never rejects. */
  readonly finished: Promise<JobResult>;
  /** Stops its tasks, with their grace period. Resolves as `finished` does. */
  kill(): Promise<JobResult>;
  /** Why its pending tasks wait. */
  explain(): Promise<Reason<WaitReasonCode>[]>;
}

export interface Cluster {
  readonly workDir: string;
  /** Resolves once the job is stored. */
  submit(job: JobSpec): Promise<Job>;
  /** Oldest first, with the ended ones that are still kept. */
  jobs(): Job[];
  job(id: string): Job | undefined;
  /** Jobs stay, and their tasks go on running, for the next cluster on this `workDir`, unless `kill` is true. */
  close(options?: { kill?: boolean | undefined }): Promise<void>;
}

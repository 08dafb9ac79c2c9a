import type { Usage } from "../types.js";
import type { Group } from "./group.js";

/** What a task may have. A 0 is an amount that it did not ask for. */
export interface Limits {
  cpus: number;
  cpuQuota: boolean;
  memMiB: number;
  maxProcesses: number;
  /** The N of each /dev/nvidiaN that it may not open. */
  deniedGpuMinors: readonly number[];
}

/** One thing that cgroups do for a task, on either version. */
export interface Subsystem {
  v1Controller: string;
  /** None if every v2 cgroup has it. */
  v2Controller?: string;
  /** Whether v2 does it even where v1 could, which saves a hybrid host a cgroup for each task. */
  prefersV2?: boolean;
  /** Call before the first process joins. */
  limit?(group: Group, limits: Limits): void;
  usage?(group: Group): Partial<Usage>;
  /** How much of a resource the cgroup itself allows. */
  allowance?(group: Group): number | undefined;
}

export function clampWhole(value: number, least: number, most: number): number {
  return Math.min(Math.max(Math.round(value), least), most);
}

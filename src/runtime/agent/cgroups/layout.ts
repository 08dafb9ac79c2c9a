import { cpu, cpuAccounting } from "./cpu.js";
import { devices } from "./devices.js";
import { freezer } from "./freezer.js";
import type { Version } from "./group.js";
import { memory } from "./memory.js";
import { perfEvent } from "./perf-event.js";
import { pids } from "./pids.js";

export const SUBSYSTEMS = { cpu, cpuAccounting, memory, pids, kill: freezer, devices, perf: perfEvent };

export type Feature = keyof typeof SUBSYSTEMS;

export const FEATURES = Object.keys(SUBSYSTEMS) as Feature[];

/** An agent's cgroup in one hierarchy, in which each task gets one of its own. It is stored with the tasks. */
export interface Root {
  version: Version;
  mount: string;
  path: string;
  features: Feature[];
}

/** It is empty if there are no cgroups. */
export type Layout = readonly Root[];

import type { SimulationResult } from "../../simulate/index.js";
import { formatDuration } from "../../wording/text.js";
import type { Comparison } from "./comparison.js";

/** A figure by which configurations are judged. */
export interface Measure {
  /** As within a sentence. */
  name: string;
  better: "lower" | "higher";
  of: (result: SimulationResult) => number;
  format: (value: number) => string;
  /** Two percentages differ by points. */
  isPercent?: true;
}

export const UNPLACED: Measure = {
  name: "unplaced jobs",
  better: "lower",
  of: (result) => result.unplaced,
  format: (jobs) => jobs.toLocaleString("en-US", { maximumFractionDigits: 1 }),
};

export const UTILIZATION: Measure = {
  name: "utilization",
  better: "higher",
  of: (result) => 100 * result.utilization,
  format: (percent) => `${percent.toFixed(1)}%`,
  isPercent: true,
};

export const LOST_WORK: Measure = {
  name: "GPU-hours lost to preemption",
  better: "lower",
  of: (result) => result.preemptedGpuHours,
  format: (hours) =>
    hours.toLocaleString("en-US", hours < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 }),
};

const OF_REPLAY: Measure[] = [
  { name: "mean wait", better: "lower", of: (result) => result.meanWaitSeconds, format: formatDuration },
  { name: "longest wait", better: "lower", of: (result) => result.longestWaitSeconds, format: formatDuration },
  {
    name: "mean bounded slowdown",
    better: "lower",
    of: (result) => result.meanBoundedSlowdown,
    format: (slowdown) => slowdown.toFixed(2),
  },
  { name: "makespan", better: "lower", of: (result) => result.makespanSeconds, format: formatDuration },
  UTILIZATION,
];

const OF_FILL: Measure[] = [
  {
    name: "GPUs allocated",
    better: "higher",
    of: (result) => result.gpuAllocationPercent ?? 0,
    format: (percent) => `${percent.toFixed(2)}%`,
    isPercent: true,
  },
  { ...UNPLACED, name: "jobs that did not fit" },
];

/** Those that are mostly 0 are left out where they are 0 for all. */
export function measuresOf({ fill, configurations }: Comparison): Measure[] {
  if (fill !== undefined) return OF_FILL;
  const ifAny = (measure: Measure): Measure[] =>
    configurations.some(({ result }) => measure.of(result) > 0) ? [measure] : [];
  return [...ifAny(UNPLACED), ...OF_REPLAY, ...ifAny(LOST_WORK)];
}

export function titleOf({ name }: Measure): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

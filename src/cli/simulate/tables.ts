import type { SimulationResult } from "../../simulate/index.js";
import { formatDuration } from "../../wording/text.js";
import type { Comparison, Configuration } from "./comparison.js";
import { LOST_WORK } from "./measures.js";

/** Cells as text, for the terminal and for the report alike. The first `labels` columns are not figures. */
export interface Table {
  titles: string[];
  labels: number;
  rows: string[][];
}

const count = (value: number): string => value.toLocaleString("en-US", { maximumFractionDigits: 1 });
const percent = (value: number, digits: number): string => `${value.toFixed(digits)}%`;

export function describeTrace({ traceFile, trace, agents, fill, seeds }: Comparison): string {
  const skipped = Object.entries(trace.skipped).map(([reason, rows]) => `${count(rows)} (${reason})`);
  return [
    `${traceFile} (${trace.format}): ${count(trace.jobs)} ${trace.jobs === 1 ? "job" : "jobs"}`,
    ` on ${count(agents)} ${agents === 1 ? "agent" : "agents"}`,
    fill === undefined ? "" : `, filled to ${fill}% of the GPUs`,
    seeds > 1 ? `, as the mean of ${seeds} seeds` : "",
    skipped.length > 0 ? `. Rows skipped: ${skipped.join(", ")}.` : ".",
  ].join("");
}

export function configurationTable({ fill, seeds, configurations }: Comparison): Table {
  const losesWork = configurations.some(({ result }) => result.preemptedGpuHours > 0);
  const figures =
    fill === undefined
      ? [
          "makespan",
          "utilization",
          "mean wait",
          "longest wait",
          "mean bounded slowdown",
          ...(losesWork ? ["GPU-hours lost"] : []),
        ]
      : ["GPUs allocated", ...(seeds > 1 ? ["range"] : [])];
  return {
    titles: ["configuration", "jobs", "unplaced", ...figures],
    labels: 1,
    rows: configurations.map((each) => [
      ...[each.label, count(each.result.jobs), count(each.result.unplaced)],
      ...(fill === undefined ? replayFigures(each.result) : fillFigures(each)).slice(0, figures.length),
    ]),
  };
}

function replayFigures(result: SimulationResult): string[] {
  return [
    ...[formatDuration(result.makespanSeconds), percent(100 * result.utilization, 1)],
    ...[result.meanWaitSeconds, result.longestWaitSeconds].map(formatDuration),
    ...[result.meanBoundedSlowdown.toFixed(2), LOST_WORK.format(result.preemptedGpuHours)],
  ];
}

function fillFigures({ result, gpuAllocationRange = [0, 0] }: Configuration): string[] {
  return [percent(result.gpuAllocationPercent ?? 0, 2), gpuAllocationRange.map((each) => each.toFixed(2)).join(" to ")];
}

/** No rows for a fill, in which nothing waits. */
export function queueTable({ fill, configurations }: Comparison): Table {
  const rows = configurations.flatMap(({ label, result }) =>
    Object.entries(result.queues)
      .filter(([, { jobs }]) => jobs > 0 && fill === undefined)
      .map(([path, { jobs, preemptions, waitSeconds }]) => [
        ...[label, path, count(jobs), count(preemptions)],
        ...[waitSeconds.mean, waitSeconds.p50, waitSeconds.p95, waitSeconds.max].map(formatDuration),
      ]),
  );
  return {
    titles: ["configuration", "queue", "jobs", "preemptions", "mean wait", "median", "95%", "longest"],
    labels: 2,
    rows,
  };
}

/** Why jobs of a replay never ran. In a fill that is the point. */
export function describeUnplaced({ fill, configurations }: Comparison): string[] {
  return configurations
    .filter(({ result }) => result.unplaced > 0 && fill === undefined)
    .map(({ label, result }) => {
      const reasons = Object.entries(result.unplacedBy).map(([code, jobs]) => `${count(jobs)} ${code}`);
      return `Unplaced with ${label}: ${reasons.join(", ")}.`;
    });
}

import type { Placement } from "../../index.js";
import type { SimulationResult, TraceSummary } from "../../simulate/index.js";

/** One queue file with one placement. */
export interface Configuration {
  /** What tells it from the others. */
  label: string;
  placement: Placement;
  queuesFile: string | undefined;
  backfill: boolean;
  /** The mean over the seeds. Of `details`, only the allocation is; the rest is the first seed's. */
  result: SimulationResult;
  /** With `--fill`: the least and the most among the seeds. */
  gpuAllocationRange: [number, number] | undefined;
}

/** All that one `fairlot simulate` has found. */
export interface Comparison {
  traceFile: string;
  trace: TraceSummary;
  agents: number;
  fill: number | undefined;
  seeds: number;
  configurations: Configuration[];
}

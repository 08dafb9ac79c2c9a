import type { Warning } from "../engine/common/warning.js";
import type { Container, QueueNode } from "../engine/scheduler/types.js";
import { Timeline } from "./timeline.js";
import type { Details, JobOutcome, QueueDetails, QueueResult, SimulationResult } from "./types.js";
import { WaitHistogram } from "./wait-histogram.js";

/** Slowdown is bounded by taking shorter jobs to be this long. */
const SHORT_JOB_SECONDS = 10;

interface LeafMetrics {
  jobs: number;
  preemptions: number;
  waits: WaitHistogram;
  guarantee: Record<string, number>;
  use: Map<string, Float64Array>;
}

/** The figures of one simulation. */
export class Metrics {
  /** The first submission. */
  startSeconds = 0;
  readonly #names: string[];
  readonly #leaves = new Map<string, LeafMetrics>();
  readonly #timeline: Timeline | undefined;
  readonly #areas: number[];
  readonly #unplacedBy = new Map<string, number>();
  #spanSeconds = 0;
  #ended = 0;
  #waitSeconds = 0;
  #longestWaitSeconds = 0;
  #slowdowns = 0;
  #preemptedGpuSeconds = 0;

  constructor(
    leaves: readonly QueueNode[],
    readonly total: Record<string, number>,
    hasDetails: boolean,
    private readonly onJob: ((job: JobOutcome) => void) | undefined,
  ) {
    this.#names = Object.keys(total);
    this.#areas = this.#names.map(() => 0);
    this.#timeline = hasDetails ? new Timeline() : undefined;
    for (const { path, guarantee } of leaves) this.#addLeaf(path, guarantee.quantities());
  }

  /** What that many such containers hold, in the order of the total's names. */
  amountsOf({ resources, gpuShare }: Container, count: number): number[] {
    return this.#names.map(
      (name) => count * (name === "gpus" && gpuShare !== undefined ? gpuShare : resources.get(name)),
    );
  }

  recordUse(queue: string, amounts: readonly number[], fromSeconds: number, untilSeconds: number): void {
    const [from, until] = [fromSeconds - this.startSeconds, untilSeconds - this.startSeconds];
    this.#spanSeconds = Math.max(this.#spanSeconds, until);
    amounts.forEach((amount, index) => (this.#areas[index] = (this.#areas[index] ?? 0) + amount * (until - from)));
    const timeline = this.#timeline;
    if (!timeline) return;
    const { use } = this.#leaf(queue);
    this.#names.forEach((name, index) => {
      if (!amounts[index]) return;
      const series = use.get(name) ?? timeline.newSeries();
      use.set(name, series);
      timeline.add(series, amounts[index], from, until);
    });
  }

  /** Of use that is recorded too. */
  recordLoss(amounts: readonly number[], seconds: number): void {
    this.#preemptedGpuSeconds += (amounts[this.#names.indexOf("gpus")] ?? 0) * seconds;
  }

  recordJob(job: JobOutcome, durationSeconds: number): void {
    const { submitSeconds, startSeconds = submitSeconds, endSeconds, unplaced } = job;
    const leaf = this.#leaf(job.queue);
    leaf.jobs++;
    leaf.preemptions += job.preemptions;
    if (unplaced === undefined) leaf.waits.add(startSeconds - submitSeconds);
    else this.#unplacedBy.set(unplaced, (this.#unplacedBy.get(unplaced) ?? 0) + 1);
    if (endSeconds !== undefined) {
      this.#ended++;
      this.#waitSeconds += startSeconds - submitSeconds;
      this.#longestWaitSeconds = Math.max(this.#longestWaitSeconds, startSeconds - submitSeconds);
      this.#slowdowns += Math.max(1, (endSeconds - submitSeconds) / Math.max(SHORT_JOB_SECONDS, durationSeconds));
    }
    this.onJob?.(job);
  }

  /** `used` is by default the mean over time. */
  result(warnings: Warning[], used = this.#areas.map((area) => area / (this.#spanSeconds || 1))): SimulationResult {
    const parts = Object.entries(this.total).map(([name, total], index) => [name, (used[index] ?? 0) / total] as const);
    return {
      jobs: [...this.#leaves.values()].reduce((sum, { jobs }) => sum + jobs, 0),
      unplaced: [...this.#unplacedBy.values()].reduce((a, b) => a + b, 0),
      unplacedBy: Object.fromEntries(this.#unplacedBy),
      makespanSeconds: this.#spanSeconds,
      utilization: Math.max(0, ...parts.map(([, part]) => part)),
      utilizationOf: Object.fromEntries(parts),
      meanWaitSeconds: this.#waitSeconds / (this.#ended || 1),
      longestWaitSeconds: this.#longestWaitSeconds,
      meanBoundedSlowdown: this.#ended === 0 ? 1 : this.#slowdowns / this.#ended,
      preemptedGpuHours: this.#preemptedGpuSeconds / 3600,
      queues: this.#byLeaf(({ jobs, preemptions, waits }): QueueResult => ({
        jobs,
        preemptions,
        waitSeconds: waits.summary(),
      })),
      warnings,
      ...(this.#timeline && { details: this.#details(this.#timeline) }),
    };
  }

  #details(timeline: Timeline): Details {
    const queues = this.#byLeaf(({ guarantee, use, waits }): QueueDetails => ({
      guarantee,
      use: Object.fromEntries([...use].map(([name, series]) => [name, timeline.meansOf(series, this.#spanSeconds)])),
      waitPercentiles: waits.percentiles(),
    }));
    return { total: this.total, startSeconds: this.startSeconds, stepSeconds: timeline.stepSeconds, queues };
  }

  #byLeaf<T>(make: (leaf: LeafMetrics) => T): Record<string, T> {
    return Object.fromEntries([...this.#leaves].map(([path, leaf]) => [path, make(leaf)]));
  }

  /** One that is made from a template has no lasting guarantee to show. */
  #leaf(path: string): LeafMetrics {
    return this.#leaves.get(path) ?? this.#addLeaf(path, {});
  }

  #addLeaf(path: string, guarantee: Record<string, number>): LeafMetrics {
    const leaf: LeafMetrics = { jobs: 0, preemptions: 0, waits: new WaitHistogram(), guarantee, use: new Map() };
    this.#leaves.set(path, leaf);
    return leaf;
  }
}

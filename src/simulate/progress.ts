import { setImmediate as nextTurn } from "node:timers/promises";
import type { SimulateOptions } from "./types.js";

const TURN_MS = 50;

/** Lets a long simulation report its progress, and gives the event loop the turns in which it can be stopped. */
export class ProgressReporter {
  jobs = 0;
  #nextTurnAt = 0;

  constructor(
    private readonly options: SimulateOptions,
    private readonly totalJobs: number | undefined,
  ) {}

  get isDue(): boolean {
    return performance.now() >= this.#nextTurnAt;
  }

  async pause(): Promise<void> {
    const { jobs, totalJobs, options } = this;
    options.onProgress?.({
      jobs,
      fraction: totalJobs === undefined ? undefined : jobs === totalJobs ? 1 : jobs / totalJobs,
    });
    await nextTurn();
    options.signal?.throwIfAborted();
    this.#nextTurnAt = performance.now() + TURN_MS;
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import { toJobForecast } from "../job-forecast.js";
import { NOTHING_WAITS } from "../job-reasons.js";
import type { JobForecast } from "../types.js";
import type { Future } from "./future.js";
import type { JobRun } from "./job-run.js";
import { ownReasonsOf } from "./own-reasons.js";

/** A future is reused for this many times what it has cost, so that readers take a tenth of the thread at most. */
const LIFE_PER_WORK = 10;
/** And for this long while nothing changes. Time alone matters too, as tasks outlast their estimates. */
const QUIET_LIFE_MS = 5000;
/** A reader waits this long for a new future, rather than take one that is out of date. */
const PATIENCE_MS = 1000;

const NOT_YET: JobForecast = {
  reasons: [{ code: "NOT_FORECAST_YET", message: "it has changed since the last forecast; ask again soon", agents: 0 }],
};

/** When the open jobs will start. All readers share one future, which is made when one of them asks. */
export class Estimates {
  #future: Future | undefined;
  #isOutdated = false;
  #expiry: NodeJS.Timeout | undefined;
  /** It never rejects. */
  #lastReader: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly runs: ReadonlyMap<string, JobRun>,
    private readonly makeFuture: () => Future,
  ) {}

  noteChange(): void {
    this.#isOutdated = true;
  }

  /** In the order of the ids. */
  async of(jobIds: readonly string[], explains: boolean): Promise<JobForecast[]> {
    const runs = jobIds.map((id) => this.runs.get(id));
    if (!runs.some((run) => run?.isInLine)) return runs.map(withoutStart);
    const restMs = this.#restMs();
    if (this.#isOutdated && restMs > 0 && restMs < PATIENCE_MS) await sleep(restMs + 1);
    const reading = this.#lastReader.then(() => this.#read(runs, explains));
    this.#lastReader = reading.catch(() => undefined);
    return reading;
  }

  close(): void {
    clearTimeout(this.#expiry);
    this.#future = undefined;
  }

  async #read(runs: (JobRun | undefined)[], explains: boolean): Promise<JobForecast[]> {
    const future = this.#current();
    const forecasts: JobForecast[] = [];
    for (const run of runs) {
      if (!run?.isInLine) forecasts.push(withoutStart(run));
      else forecasts.push(future.knows(run) ? toJobForecast(await future.forecast(run.id, explains)) : NOT_YET);
    }
    clearTimeout(this.#expiry);
    // It holds as much memory as the scheduler.
    this.#expiry = setTimeout(() => this.close(), Math.max(this.#restMs(), QUIET_LIFE_MS)).unref();
    return forecasts;
  }

  #current(): Future {
    clearTimeout(this.#expiry);
    const future = this.#future;
    const isFresh = future && !this.#isOutdated && performance.now() < future.madeAt + QUIET_LIFE_MS;
    if (future && (isFresh || this.#restMs() > 0)) return future;
    this.#future = undefined;
    this.#isOutdated = false;
    return (this.#future = this.makeFuture());
  }

  /** Until another may be made. */
  #restMs(): number {
    return this.#future ? this.#future.madeAt + LIFE_PER_WORK * this.#future.spentMs - performance.now() : 0;
  }
}

function withoutStart(run: JobRun | undefined): JobForecast {
  const reasons = ownReasonsOf(run);
  return { reasons: reasons.length > 0 ? reasons : [NOTHING_WAITS] };
}

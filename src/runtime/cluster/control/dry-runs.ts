import { setTimeout as sleep } from "node:timers/promises";
import { show } from "../../../engine/checks.js";
import { FairlotError } from "../../../engine/errors.js";
import { type DryRun, toJobForecast } from "../job-forecast.js";
import { ALREADY_ACCEPTED, PROBE_ID } from "../job-scheduler.js";
import type { JobForecast } from "../types.js";
import { withSpareSeat } from "./distinct-agents.js";
import type { Future, Supposed } from "./future.js";
import { withoutPickedPorts } from "./port-picker.js";

/** The pause after a dry run, in multiples of what it has cost, so that they take a fifth of the thread at most. */
const REST_PER_WORK = 4;
const MOST_OF_A_USER = 16;
/** Well within the time for which a server waits for the leader. */
const PATIENCE_MS = 8000;

/** Each needs a future of its own. They run one at a time, and users take turns. */
export class DryRuns {
  /** Each user's latest, and how many they have in line. These promises never reject. */
  readonly #lines = new Map<string, { last: Promise<unknown>; length: number }>();
  #last: Promise<unknown> = Promise.resolve();
  #restsUntil = 0;

  constructor(private readonly makeFuture: (supposed: Supposed) => Future) {}

  async run(job: DryRun): Promise<JobForecast> {
    const line = this.#lines.get(job.user) ?? { last: Promise.resolve(), length: 0 };
    if (line.length >= MOST_OF_A_USER) throw tooMany(`${MOST_OF_A_USER} dry runs of ${show(job.user)} are under way`);
    const deadline = performance.now() + PATIENCE_MS;
    const forecast = line.last.then(() => this.#inTurn(job, deadline));
    this.#lines.set(job.user, Object.assign(line, { last: forecast.catch(() => undefined), length: line.length + 1 }));
    try {
      return await forecast;
    } finally {
      if (--line.length === 0) this.#lines.delete(job.user);
    }
  }

  #inTurn(job: DryRun, deadline: number): Promise<JobForecast> {
    const forecast = this.#last.then(() => this.#play(job, deadline));
    this.#last = forecast.catch(() => undefined);
    return forecast;
  }

  async #play(job: DryRun, deadline: number): Promise<JobForecast> {
    const now = performance.now();
    if (Math.max(now, this.#restsUntil) > deadline) throw tooMany("the leader is busy with other dry runs");
    if (this.#restsUntil > now) await sleep(this.#restsUntil - now);
    const start = performance.now();
    let future: Future | undefined;
    try {
      future = this.makeFuture(supposedOf(job));
      return toJobForecast(await future.forecast(PROBE_ID, true));
    } finally {
      // A job that the fork refuses has cost the fork all the same.
      const spentMs = future?.spentMs ?? performance.now() - start;
      this.#restsUntil = performance.now() + REST_PER_WORK * spentMs;
    }
  }
}

function supposedOf({ ask, backlog, isSpread, ...placing }: DryRun): Supposed {
  const portless = withoutPickedPorts(ask);
  const asks = [isSpread ? withSpareSeat(portless) : portless];
  return { application: { ...placing, id: PROBE_ID, asks, ...ALREADY_ACCEPTED }, backlog };
}

function tooMany(problem: string): FairlotError {
  return new FairlotError("LIMIT_EXCEEDED", `${problem}; try again in a few seconds`);
}

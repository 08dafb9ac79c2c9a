import { setImmediate as nextTurn } from "node:timers/promises";
import type { Forecast } from "../../../engine/scheduler/forecast-types.js";
import type { Followed } from "../../../engine/scheduler/future.js";
import type { ApplicationSpec } from "../../../engine/scheduler/types.js";
import type { JobScheduler } from "../job-scheduler.js";
import type { JobRun } from "./job-run.js";

/** How long one future may be played in all, and how long before the scheduler gets a turn. */
const MOST_PLAY_MS = 500;
const SLICE_MS = 5;
/** The work between two looks at the time. */
const STRETCH = 256;

/** A job that is not submitted. */
export interface Supposed {
  application: ApplicationSpec;
  backlog: number;
}

/** A fork of the leader's scheduler, which is played only as far as its readers need. It takes one reader at a time. */
export class Future {
  readonly madeAt = performance.now();
  #makingMs: number;
  readonly #fork: JobScheduler;
  /** How many tasks of each job were pending. */
  readonly #pending = new Map<JobRun, number>();
  #unbegun: Followed[] | undefined;
  #playedMs = 0;
  #sliceEndsAt = 0;

  /** It follows the jobs that are in line, or else the one that is supposed. */
  constructor(scheduler: JobScheduler, runs: Iterable<JobRun>, supposed?: Supposed) {
    const followed: Followed[] = [];
    for (const run of runs) {
      if (!run.isInLine || (supposed && run.backlog === 0)) continue;
      followed.push({ applicationId: run.id, backlog: run.backlog });
      this.#pending.set(run, run.pending);
    }
    this.#fork = scheduler.fork();
    if (supposed) {
      this.#fork.suppose(supposed.application);
      followed.push({ applicationId: supposed.application.id, backlog: supposed.backlog });
    }
    this.#unbegun = followed;
    this.#makingMs = performance.now() - this.madeAt;
  }

  /** False for a job that has come since, or whose tasks have started or come back. */
  knows(run: JobRun): boolean {
    return this.#pending.get(run) === run.pending;
  }

  /** Of the leader's thread, to make it and to play it. */
  get spentMs(): number {
    return this.#makingMs + this.#playedMs;
  }

  async forecast(applicationId: string, explains: boolean): Promise<Forecast> {
    if (this.#unbegun) await this.#begin(this.#unbegun);
    for (let isOver = false; !isOver && this.#playedMs < MOST_PLAY_MS;) {
      await this.#giveWay();
      const start = performance.now();
      ({ isOver } = this.#fork.playFuture({ applicationId, work: STRETCH, explains: false }));
      this.#playedMs += performance.now() - start;
    }
    await this.#giveWay();
    return this.#fork.playFuture({ applicationId, work: 0, explains }).forecast;
  }

  /** In a turn of its own, since with many jobs it takes as long as the fork. */
  async #begin(followed: Followed[]): Promise<void> {
    await this.#giveWay();
    const start = performance.now();
    this.#fork.beginFuture(followed);
    this.#unbegun = undefined;
    this.#makingMs += performance.now() - start;
  }

  async #giveWay(): Promise<void> {
    if (performance.now() < this.#sliceEndsAt) return;
    await nextTurn();
    this.#sliceEndsAt = performance.now() + SLICE_MS;
  }
}

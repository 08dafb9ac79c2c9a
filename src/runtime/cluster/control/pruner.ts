import { Alarm } from "../../../system/alarm.js";
import { keys } from "../records.js";
import type { Outbox } from "../store/outbox.js";

export interface Retention {
  keepFinishedSeconds: number;
  maxFinishedJobs: number;
  /** It goes before both. */
  leastKeepSeconds: number;
}

/** Removes the records of ended jobs when their time is up, or there are too many. */
export class Pruner {
  /** Oldest first. */
  readonly #ended = new Map<string, { recordedAt: number; indices: number[] }>();
  readonly #alarm = new Alarm(() => this.#prune());

  constructor(
    private readonly outbox: Outbox,
    private readonly retention: Retention,
  ) {}

  has(jobId: string): boolean {
    return this.#ended.has(jobId);
  }

  /** Call in the order of ending, with the indices of its tasks that have records. */
  add(jobId: string, recordedAt: number, indices: number[]): void {
    this.#ended.set(jobId, { recordedAt, indices });
    if (this.#ended.size === 1 || this.#ended.size === this.retention.maxFinishedJobs + 1) this.#alarm.set(0);
  }

  close(): void {
    this.#alarm.clear();
  }

  #prune(): void {
    const { keepFinishedSeconds, maxFinishedJobs, leastKeepSeconds } = this.retention;
    for (const [id, { recordedAt, indices }] of this.#ended) {
      const seconds = this.#ended.size > maxFinishedJobs ? 0 : keepFinishedSeconds;
      const removeAt = recordedAt + 1000 * Math.max(seconds, leastKeepSeconds);
      if (removeAt > Date.now()) {
        this.#alarm.set(removeAt);
        return;
      }
      // The job goes last, so that a controller that takes over meanwhile finishes this.
      for (const index of indices) this.outbox.send({ key: keys.task(id, index) });
      this.outbox.send({ key: keys.hold(id) }, { key: keys.change(id) });
      this.outbox.send({ key: keys.kill(id) }, { key: keys.job(id) }, { key: keys.outcome(id) });
      this.#ended.delete(id);
    }
  }
}

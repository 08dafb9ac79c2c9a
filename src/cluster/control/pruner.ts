import { Alarm } from "../../system/alarm.js";
import { keys } from "../records.js";
import type { Outbox } from "../store/outbox.js";

/** Removes the records of ended jobs when their time is up. */
export class Pruner {
  /** Oldest first. */
  readonly #ended = new Map<string, { removeAt: number; indices: number[] }>();
  readonly #alarm = new Alarm(() => this.#prune());

  constructor(
    private readonly outbox: Outbox,
    private readonly keepSeconds: number,
  ) {}

  has(jobId: string): boolean {
    return this.#ended.has(jobId);
  }

  /** Call in the order of ending, with the indices of its tasks that have records. */
  add(jobId: string, finishedAt: number, indices: number[]): void {
    const removeAt = finishedAt + this.keepSeconds * 1000;
    this.#ended.set(jobId, { removeAt, indices });
    if (this.#ended.size === 1) this.#alarm.set(removeAt);
  }

  close(): void {
    this.#alarm.clear();
  }

  #prune(): void {
    for (const [id, { removeAt, indices }] of this.#ended) {
      if (removeAt > Date.now()) {
        this.#alarm.set(removeAt);
        return;
      }
      // The job goes last, so that a controller that takes over meanwhile finishes this.
      for (const index of indices) this.outbox.send({ key: keys.task(id, index) });
      this.outbox.send({ key: keys.kill(id) }, { key: keys.job(id) }, { key: keys.outcome(id) });
      this.#ended.delete(id);
    }
  }
}

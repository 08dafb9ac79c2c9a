import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 20;

/** Lets many callers do a piece of synchronous work each, in order, with turns of the event loop between them. */
export class TimeSlices {
  #last: Promise<unknown> = Promise.resolve();
  #spentMs = 0;

  /** The next piece starts when this one has returned, whether or not its promise has settled. */
  run(work: () => unknown): void {
    this.#last = this.#last.then(async () => {
      if (this.#spentMs > SLICE_MS) {
        await nextTurn();
        this.#spentMs = 0;
      }
      const start = performance.now();
      work();
      this.#spentMs += performance.now() - start;
    });
  }
}

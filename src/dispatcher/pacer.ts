import { onNextTurn } from "../engine/platform.js";

/** How long steps may follow one another before timers and I/O get their turn. */
const SLICE_MS = 4;
const RESOLVED = Promise.resolve();

/** Runs a step soon after it is woken, once for all the changes until then. */
export class Pacer {
  #isDue = false;
  #isPutOff = false;
  /** Undefined if the event loop has turned since the last step. */
  #sliceEndsAt: number | undefined;
  readonly #step: () => void;

  constructor(step: () => void) {
    this.#step = step;
  }

  readonly wake = (): void => {
    if (this.#isDue) return;
    this.#isDue = true;
    // Node's queueMicrotask makes an async resource for each call.
    void RESOLVED.then(this.#stepInSlice);
  };

  readonly #stepInSlice = (): void => {
    const now = performance.now();
    if (this.#sliceEndsAt === undefined) {
      this.#sliceEndsAt = now + SLICE_MS;
      onNextTurn(this.#endSlice);
    }
    this.#isPutOff = now > this.#sliceEndsAt;
    if (this.#isPutOff) return;
    this.#isDue = false;
    this.#step();
  };

  readonly #endSlice = (): void => {
    this.#sliceEndsAt = undefined;
    if (this.#isPutOff) this.#stepInSlice();
  };
}

import { checkFinite, checkFunction } from "../checks.js";
import { at } from "../errors.js";

/** An engine's time, which never runs backwards and goes on across a snapshot. */
export class EngineClock {
  readonly #read: () => unknown;
  #latest = -Infinity;
  #offset = 0;

  constructor(read: unknown = () => performance.now()) {
    this.#read = at("clock", () => checkFunction("clock", read));
  }

  now(): number {
    const read = this.#read;
    const time = checkFinite("the clock's time", read()) + this.#offset;
    if (time > this.#latest) this.#latest = time;
    return this.#latest;
  }

  /** What the user's clock will read at that time. */
  toUserTime(time: number): number {
    let userTime = time - this.#offset;
    // A caller who sets the clock to this must reach the time, though the sum is rounded.
    for (let step = Number.MIN_VALUE; userTime + this.#offset < time; step *= 2) userTime += step;
    return userTime;
  }

  /** Makes this moment that time, so that deadlines keep what remained of them. */
  resumeAt(time: number): void {
    this.#offset = time - this.now();
    this.#latest = time;
  }
}

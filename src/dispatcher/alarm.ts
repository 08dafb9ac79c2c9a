/** A timer that can be set often. It may ring early, but not late. */
export class Alarm {
  #timer: ReturnType<typeof setTimeout> | undefined;
  #at = Infinity;
  readonly #ring: () => void;
  readonly #keepsAlive: boolean;

  constructor(ring: () => void, { keepsAlive }: { keepsAlive: boolean }) {
    this.#ring = ring;
    this.#keepsAlive = keepsAlive;
  }

  /** `at` is the time by any one clock, and serves only to tell whether the timer is already set early enough. */
  set(at: number, delayMs: number): void {
    if (at >= this.#at) return;
    this.clear();
    this.#at = at;
    this.#timer = setTimeout(() => {
      this.clear();
      this.#ring();
    }, delayMs);
    // In a browser it is a number.
    if (!this.#keepsAlive && typeof this.#timer === "object") this.#timer.unref();
  }

  clear(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#at = Infinity;
  }
}

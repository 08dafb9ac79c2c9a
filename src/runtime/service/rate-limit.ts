import { HttpError } from "./errors.js";

/** A caller may use the allowance of this many seconds at once. */
const BURST_SECONDS = 10;
const SWEEP_MS = 60_000;

/** A token bucket for each caller, kept as the time at which it is full again. */
export class RateLimit {
  readonly #fullAt = new Map<string, number>();
  #sweepAt = 0;

  constructor(private readonly perSecond: number) {}

  /** Counts a request. Returns the refusal if it is one too many, and such a one is not counted. */
  take(callerId: string): { error: HttpError; retrySeconds: number } | undefined {
    const now = performance.now();
    if (now > this.#sweepAt) this.#sweep(now);
    const fullAt = Math.max(now, this.#fullAt.get(callerId) ?? 0) + 1000 / this.perSecond;
    const excessSeconds = (fullAt - now) / 1000 - BURST_SECONDS;
    if (excessSeconds > 0) {
      const message = `a token may make ${this.perSecond} requests a second; slow down, or submit one job with a count`;
      return { error: new HttpError(429, "RATE_LIMITED", message), retrySeconds: Math.ceil(excessSeconds) };
    }
    this.#fullAt.set(callerId, fullAt);
    return undefined;
  }

  #sweep(now: number): void {
    this.#sweepAt = now + SWEEP_MS;
    for (const [id, fullAt] of this.#fullAt) if (fullAt < now) this.#fullAt.delete(id);
  }
}

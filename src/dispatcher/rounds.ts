/** Shorter work counts as this long, so that the order of quick requests does not depend on the machine's hiccups. */
const SHORTEST_ROUND_MS = 50;
/** The typical length of a round is that of about this many. */
const ROUNDS_REMEMBERED = 64;
/** A count that goes by time alone looks at this many leases a millisecond at most. */
const LEASES_PER_MS = 100;

/**
 * The time in which tenants' turns are counted; see assembly/capacity/orders/turns.ts. In a round, as many requests start
 * as run at once. One that takes longer than is typical counts for more, so that tenants share time and not starts.
 */
export class Rounds {
  #begunAt = 0;
  #starts = 0;
  #recentMs = 0;
  #recentRounds = 0;

  begin(now: number): void {
    this.#begunAt = now;
    this.#starts = 0;
  }

  noteStarts(count: number): void {
    this.#starts += count;
  }

  /** The rounds since the last count, or 0 while a count, which looks at every lease, is not yet worth its cost. */
  take(now: number, leases: number): number {
    const elapsedMs = now - this.#begunAt;
    if (this.#starts < leases && elapsedMs < Math.max(SHORTEST_ROUND_MS, leases / LEASES_PER_MS)) return 0;
    const part = Math.min(1, this.#starts / leases);
    const ms = Math.max(elapsedMs, part * SHORTEST_ROUND_MS);
    const kept = 1 - part / ROUNDS_REMEMBERED;
    this.#recentMs = this.#recentMs * kept + ms;
    this.#recentRounds = this.#recentRounds * kept + part;
    this.begin(now);
    return (ms * this.#recentRounds) / this.#recentMs;
  }
}

import type { QueueResult } from "./types.js";

/** Waits within this factor of each other share a bucket. */
const BUCKET_WIDTH = Math.log(1.005);

/** A distribution of waiting times, in memory that does not grow with their number. */
export class WaitHistogram {
  readonly #buckets = new Map<number, { count: number; longest: number }>();
  #count = 0;
  #sum = 0;

  add(seconds: number): void {
    const key = Math.floor(Math.log(seconds) / BUCKET_WIDTH);
    const bucket = this.#buckets.get(key);
    if (bucket) {
      bucket.count++;
      bucket.longest = Math.max(bucket.longest, seconds);
    } else {
      this.#buckets.set(key, { count: 1, longest: seconds });
    }
    this.#count++;
    this.#sum += seconds;
  }

  /** From 0 to 100, by nearest rank. */
  percentiles(): number[] {
    const found: number[] = [];
    let passed = 0;
    for (const { count, longest } of [...this.#buckets.values()].sort((a, b) => a.longest - b.longest)) {
      passed += count;
      while (found.length * this.#count <= passed * 100) found.push(longest);
    }
    return found;
  }

  summary(): QueueResult["waitSeconds"] {
    const at = this.percentiles();
    return { mean: this.#sum / (this.#count || 1), p50: at[50] ?? 0, p95: at[95] ?? 0, max: at[100] ?? 0 };
  }
}

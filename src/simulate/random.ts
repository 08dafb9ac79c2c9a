import { unsafeUniformIntDistribution, xoroshiro128plus } from "pure-rand";

/** The same draws for the same seed, on any machine. */
export class Random {
  readonly #generator: ReturnType<typeof xoroshiro128plus>;

  constructor(seed: number) {
    this.#generator = xoroshiro128plus(seed);
    // Neighbouring seeds start out alike.
    this.#generator.unsafeJump?.();
  }

  /** From 0 to one less than that. */
  below(count: number): number {
    return unsafeUniformIntDistribution(0, count - 1, this.#generator);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [result[last], result[other]] = [result[other] as T, result[last] as T];
    }
    return result;
  }
}

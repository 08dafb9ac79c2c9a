import type { MemorySample } from "./memory.js";

/**
 * The most memory that a task has held, without the page cache. The kernel's own peak includes the cache, and so is
 * the limit for any task that reads enough. Samples alone would miss a short spike, so a rise of the kernel's peak
 * between two of them counts as far as the cache does not explain it and page faults do.
 */
export class MemoryPeak {
  #last: MemorySample = { own: 0, cache: 0, kernelPeak: 0, faulted: 0 };

  constructor(public mib = 0) {}

  note(sample: MemorySample): number {
    const last = this.#last;
    const unexplained =
      sample.kernelPeak > last.kernelPeak ? sample.kernelPeak - Math.max(last.cache, sample.cache) : 0;
    const spike = Math.min(unexplained, last.own + sample.faulted - last.faulted);
    this.#last = sample;
    return (this.mib = Math.max(this.mib, sample.own, spike));
  }
}

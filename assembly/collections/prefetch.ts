// WebAssembly has no prefetch instruction. But the processor overlaps the waits for memory in a short loop, which it
// cannot do across whole visits or commands; so a loop that reads the next few records brings them into the cache.

/** How many records to read ahead. */
export const PREFETCHED = 32;

const sink = new StaticArray<f64>(1);

/** Takes something that depends on all the reads, so that the compilers keep them. */
export function keepRead(read: f64): void {
  unchecked((sink[0] = read));
}

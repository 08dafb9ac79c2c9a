// WebAssembly has no prefetch instruction. But the processor overlaps the waits for memory in a short loop, which it
// cannot do across whole visits or commands; so a loop that reads the next few records brings them into the cache.

/** How many records to read ahead. */
export const PREFETCHED = 32;

const sink = new StaticArray<f64>(1);

/** Takes something that depends on all the reads, so that the compilers keep them. */
export function keepRead(read: f64): void {
  unchecked((sink[0] = read));
}

const LINE_BYTES: usize = 64;

/** Reads from each cache line of a `T` of up to 256 bytes. The address may be 0, or that of one long freed. @inline */
export function readWhole<T>(address: usize): u32 {
  let read = load<u8>(address) + load<u8>(address, offsetof<T>() - 1);
  if (offsetof<T>() > LINE_BYTES) read += load<u8>(address, LINE_BYTES);
  if (offsetof<T>() > 2 * LINE_BYTES) read += load<u8>(address, 2 * LINE_BYTES);
  if (offsetof<T>() > 3 * LINE_BYTES) read += load<u8>(address, 3 * LINE_BYTES);
  return read;
}

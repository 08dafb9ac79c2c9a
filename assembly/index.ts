// What the host calls. One instance of this module is one engine, so the kernel keeps its state in module variables.
import { dispatch } from "./dispatch";
import { Holding } from "./offers/holding";
import { beginResults } from "./wire/codec";
import { input, output } from "./wire/words";

/** Garbage below this is not worth a collection. */
const SMALL_HEAP_BYTES: usize = 16 << 20;
/** The most that the heap grows between collections, which keeps a large engine inside 32-bit memory. */
const MAX_GROWTH_BYTES: usize = 256 << 20;

let collectAtBytes = SMALL_HEAP_BYTES;

/** The address at which the host writes a batch of that many words. */
export function reserve(words: i32): usize {
  return input.reserve(words);
}

/** Runs the batch, and returns the number of words in its results. */
export function run(): i32 {
  beginResults();
  while (input.hasCommand()) {
    dispatch(input.beginCommand());
    if (heapBytes > collectAtBytes) collect();
  }
  return output.length;
}

export function results(): usize {
  return output.start;
}

/** The collector sees module variables and not locals, so it may run only between commands. Returns the live bytes. */
export function collect(): usize {
  Holding.dropSpares();
  __collect();
  collectAtBytes = max(SMALL_HEAP_BYTES, heapBytes + min(heapBytes, MAX_GROWTH_BYTES));
  return heapBytes;
}

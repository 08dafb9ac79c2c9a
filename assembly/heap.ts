import { ContainerParts } from "./capacity/ledger/container-parts";
import { List } from "./collections/list";
import { slabBytes } from "./collections/pool";
import { listHeldBundles } from "./offers/held-bundles";
import { FrozenBundle } from "./resources/frozen-bundle";
import { output } from "./wire/words";

/** Garbage below this is not worth a collection. */
const SMALL_HEAP_BYTES: usize = 16 << 20;
/** Between collections the heap grows by this many times what is live, but a large engine must fit 32-bit memory. */
const GROWTH_FACTOR: usize = 3;
const MAX_GROWTH_BYTES: usize = 256 << 20;
const PAGE_BYTES: usize = 4096;
const MAX_PREPARED_BYTES: usize = 2 << 20;
const PREPARE_STEP_BYTES: usize = 64 << 10;

/** What pooled records refer to, for as long as a collection lasts. */
class PooledReferences {
  readonly bundles: List<FrozenBundle> = listHeldBundles();
  readonly containerParts: ContainerParts = new ContainerParts();
}

const roots = new StaticArray<PooledReferences | null>(1);

let collectAtBytes = SMALL_HEAP_BYTES;
let prepareAtBytes: usize = 0;
let preparedHeap: usize = 0;
let preparedOutput: usize = 0;

/** The collector sees module variables and not locals, so it may run only between commands. */
export function collectIfDue(): void {
  if (heapBytes > collectAtBytes) collect();
}

/** Returns the bytes that are live or pooled. */
export function collect(): usize {
  roots[0] = new PooledReferences();
  __collect();
  roots[0] = null;
  collectAtBytes = max(
    SMALL_HEAP_BYTES,
    heapBytes + GROWTH_FACTOR * min(heapBytes + slabBytes, MAX_GROWTH_BYTES / GROWTH_FACTOR),
  );
  return heapBytes + slabBytes;
}

/**
 * Work for idle time. The first write to a page costs as much as ten grants, so this writes to the memory that the
 * heap and the results will grow into next. It does a little at a time, since a batch that comes meanwhile has to
 * wait, and returns whether there is more to do.
 */
export function prepareMemory(): bool {
  const inUse = heapBytes + slabBytes;
  if (inUse < prepareAtBytes) return false;
  const bytes = min(inUse >> 1, MAX_PREPARED_BYTES);
  if (prepareOutput(bytes) || prepareHeap(bytes)) return true;
  prepareAtBytes = inUse + PREPARE_STEP_BYTES;
  return false;
}

function prepareOutput(bytes: usize): bool {
  if (preparedOutput < output.start || preparedOutput > output.start + output.capacityBytes) {
    preparedOutput = output.start;
  }
  const start = preparedOutput;
  preparedOutput = writeToPages(start, output.start + min(bytes, output.capacityBytes));
  return preparedOutput > start;
}

function prepareHeap(bytes: usize): bool {
  const block = heap.alloc(bytes);
  const start = max(block, preparedHeap);
  preparedHeap = writeToPages(start, block + bytes);
  heap.free(block);
  return preparedHeap > start;
}

/** Goes one step from `start` towards `end`, and returns where it stopped. */
function writeToPages(start: usize, end: usize): usize {
  const stop = max(start, min(end, start + PREPARE_STEP_BYTES));
  for (let page = start; page < stop; page += PAGE_BYTES) store<u8>(page, 0);
  return stop;
}

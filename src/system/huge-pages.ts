import { FairlotError } from "../engine/errors.js";
import { addressOf, cFunction } from "./libc.js";

const MADV_HUGEPAGE = 14;
const madvise = cFunction("int madvise(void *address, size_t length, int advice)");

let isPossible = process.platform === "linux";

/**
 * Asks Linux to back that memory with huge pages, which many systems do only on request. It is a hint: without the
 * optional koffi, or on a kernel built without them, nothing happens.
 */
export function preferHugePages(memory: ArrayBuffer): void {
  if (!isPossible) return;
  try {
    madvise(addressOf(Buffer.from(memory, 0, 1)), memory.byteLength, MADV_HUGEPAGE);
  } catch (error) {
    isPossible = !(error instanceof FairlotError);
  }
}

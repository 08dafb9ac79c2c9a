import { closeSync, openSync, readSync } from "node:fs";

/** For a token, a certificate or a key. */
export const MAX_SMALL_MIB = 1;

/** The whole file, or undefined if it is larger. It counts while reading, since a pipe or a device has no size to ask for. */
export function readIfAtMost(file: string, maxMiB: number): Buffer | undefined {
  const bytes = Buffer.allocUnsafe(maxMiB * 2 ** 20 + 1);
  const descriptor = openSync(file, "r");
  let length = 0;
  try {
    for (let count = -1; count !== 0 && length < bytes.length; length += count) {
      count = readSync(descriptor, bytes, length, bytes.length - length, null);
    }
  } finally {
    closeSync(descriptor);
  }
  return length === bytes.length ? undefined : bytes.subarray(0, length);
}

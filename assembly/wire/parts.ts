// The rows that a command emits as it works. Many leave in parts, so that the host reads one while the kernel works on the next.
import { Tag } from "../../src/engine/kernel/constants";
import { beginResults } from "./codec";
import { output } from "./words";

/** Some thousands of offers. Shorter parts make a cycle slower, since waking the host costs more than the overlap saves. */
const PART_WORDS = 1 << 15;

declare function deliverPart(words: i32): void;

let countAt = 0;
let count = 0;

export function beginRows(): void {
  countAt = output.blank();
  count = 0;
}

/** @inline */
export function countRow(): void {
  count++;
}

export function rowCount(): i32 {
  return count;
}

export function endRows(): void {
  output.fill(countAt, count);
}

/** Call between the rows of a command that emits them in parts. */
export function sendPartIfDue(): void {
  if (output.length < PART_WORDS) return;
  endRows();
  output.int(Tag.More);
  deliverPart(output.length);
  beginResults();
  beginRows();
}

// A long result leaves in parts, so that the host reads one while the kernel works on the next.
import { NONE } from "../../src/kernel/protocol";
import { beginResults } from "./codec";
import { output } from "./words";

/** Waking the host costs as much as it takes to read a fifth of this. */
const SHORTEST_WORDS = 1 << 10;
const LONGEST_WORDS = 1 << 14;
/** What the host can read while the kernel takes one step. */
const WORDS_A_STEP = 20;

declare function deliverPart(words: i32): void;

/** Call between the rows of a list that ends with NONE. Parts get shorter towards the end, so that both finish together. */
export function sendPartIfDue(stepsLeft: i32): void {
  const words = output.length;
  if (words < SHORTEST_WORDS || (words < LONGEST_WORDS && words / WORDS_A_STEP < stepsLeft)) return;
  output.int(NONE);
  deliverPart(output.length);
  beginResults();
}

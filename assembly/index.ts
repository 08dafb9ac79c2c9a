// What the host calls. One instance of this module is one engine, so the kernel keeps its state in module variables.
import { checkScheduler } from "./capacity/check/check";
import { future } from "./capacity/commands/future";
import { recycleContainers } from "./capacity/state/container";
import { dispatch } from "./dispatch.generated";
import { collectIfDue } from "./heap";
import { beginResults } from "./wire/codec";
import { input, output } from "./wire/words";

export { prepareMemory } from "./heap";

/** The address at which the host writes a batch of that many words. */
export function reserve(words: i32): usize {
  return input.reserve(words);
}

/** Runs the batch, and returns the number of words in its results. */
export function run(): i32 {
  beginResults();
  while (input.hasCommand()) {
    dispatch();
    if (isDefined(CHECKS_ITSELF)) checkScheduler();
    tidy();
  }
  return output.length;
}

/** @inline */
function tidy(): void {
  recycleContainers();
  collectIfDue();
}

future.tidy = tidy;

export function results(): usize {
  return output.start;
}

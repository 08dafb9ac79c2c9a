import { Counter } from "../../src/engine/kernel/constants";

/** What a snapshot must carry over: ids and shuffles are made from these. */
export const counters = new StaticArray<f64>(Counter.Count);

/** Counts one more, and returns the new count. */
export function count(counter: Counter): f64 {
  return unchecked((counters[counter] += 1));
}

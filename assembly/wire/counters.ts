import { Counter } from "../../src/engine/kernel/protocol";
import { input, output } from "./words";

/** What a snapshot must carry over: ids and shuffles are made from these. */
export const counters = new StaticArray<f64>(Counter.Count);

/** Counts one more, and returns the new count. */
export function count(counter: Counter): f64 {
  return unchecked((counters[counter] += 1));
}

export function writeCounters(): void {
  for (let counter = 0; counter < Counter.Count; counter++) output.number(counters[counter]);
}

export function restoreCounter(): void {
  const counter = input.int();
  counters[counter] = input.number();
}

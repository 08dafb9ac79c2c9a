import { Counter } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";

/** Reads every Counter, and returns those that the engine has names for. */
export function readCounters<Name extends string>(
  results: Results,
  named: Record<Name, Counter>,
): Record<Name, number> {
  const values = Array.from({ length: Counter.Count }, () => results.next());
  const pairs = Object.entries<Counter>(named).map(([name, counter]) => [name, values[counter]]);
  return Object.fromEntries(pairs) as Record<Name, number>;
}

import type { Counter } from "../kernel/constants.js";

/** The counters that an engine has names for. */
export function nameCounters<Name extends string>(
  values: readonly number[],
  named: Record<Name, Counter>,
): Record<Name, number> {
  const pairs = Object.entries<Counter>(named).map(([name, counter]) => [name, values[counter]]);
  return Object.fromEntries(pairs) as Record<Name, number>;
}

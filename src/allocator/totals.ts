import type { Results } from "../kernel/results.js";
import type { Quantities } from "../resources/bundle.js";
import type { AllocatorLink } from "./link.js";

/** In the order of Counter. Snapshots store them by these names. */
export const COUNTER_NAMES = ["agentsJoined", "cycles", "offersMade", "offersRescinded", "tasksStarted"] as const;

type Counters = Record<(typeof COUNTER_NAMES)[number], number>;

export interface Totals {
  counters: Counters;
  agents: number;
  activeAgents: number;
  frameworks: number;
  offers: number;
  tasks: number;
  refusals: number;
  total: Quantities;
  held: Quantities;
  headroom: Quantities;
}

/** The result of ReadTotals. */
export function readTotals(link: AllocatorLink, results: Results): Totals {
  return {
    counters: Object.fromEntries(COUNTER_NAMES.map((name) => [name, results.next()])) as Counters,
    agents: results.next(),
    activeAgents: results.next(),
    frameworks: results.next(),
    offers: results.next(),
    tasks: results.next(),
    refusals: results.next(),
    total: link.readQuantities(results),
    held: link.readQuantities(results),
    headroom: link.readQuantities(results),
  };
}

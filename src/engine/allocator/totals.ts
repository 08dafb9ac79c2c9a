import { readCounters } from "../common/counters.js";
import { Counter } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import type { Quantities } from "../resources/bundle.js";
import type { AllocatorLink } from "./link.js";

/** Snapshots store them by these names. */
export const COUNTERS = {
  agentsJoined: Counter.AgentsJoined,
  cycles: Counter.Cycles,
  offersMade: Counter.OffersMade,
  offersRescinded: Counter.OffersRescinded,
  tasksStarted: Counter.TasksStarted,
};

export interface Totals {
  counters: Record<keyof typeof COUNTERS, number>;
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
  const counters = readCounters(results, COUNTERS);
  // The kernel numbers offers by counting them.
  counters.offersMade -= link.skippedIds;
  return {
    counters,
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

import type { AllocatorOptions } from "../../index.js";
import { Chance } from "../../simulate/chance.js";
import type { Demand } from "./demand.js";
import type { Pool } from "./pools.js";
import { type Shapes, likeness } from "./shapes.js";

/** Beyond this many pairs of a pool and a demand, an even sample of the demands stands for all. */
const MOST_PAIRS = 4_000_000;
/** Each lane costs a search for every task, and may have an agent that is only partly filled. */
const MOST_LANES = 4;
const SAME_SHAPE = 0.98;

export interface RankedPool {
  readonly pool: Pool;
  /** How contested its agents are. A task that could run anywhere should leave an agent to one that has few others. */
  pressure: number;
}

/** Pools of like proportions, in the order in which they are filled: the least contested first. */
export type Lane = readonly RankedPool[];

export function formLanes(
  pools: readonly Pool[],
  demands: readonly Demand[],
  shapes: Shapes,
  { agentOrder = "shuffled", seed = 1 }: AllocatorOptions,
): Lane[] {
  const ranked = rank(agentOrder === "shuffled" ? new Chance(seed).shuffled(pools) : pools, demands);
  const lanes: { shape: number[]; members: RankedPool[] }[] = [];
  for (const pool of pools.toSorted((a, b) => b.size - a.size)) {
    if (lanes.length === MOST_LANES) break;
    const shape = shapes.ofPool(pool);
    if (lanes.every((lane) => likeness(lane.shape, shape) < SAME_SHAPE)) lanes.push({ shape, members: [] });
  }
  for (const each of ranked) {
    const shape = shapes.ofPool(each.pool);
    lanes.reduce((a, b) => (likeness(b.shape, shape) > likeness(a.shape, shape) ? b : a)).members.push(each);
  }
  return lanes.map(({ members }) => members);
}

function rank(pools: readonly Pool[], demands: readonly Demand[]): RankedPool[] {
  const ranked = pools.map((pool) => ({ pool, pressure: 0 }));
  const stride = Math.ceil((pools.length * demands.length) / MOST_PAIRS);
  for (const demand of demands.filter((_, index) => index % stride === 0)) {
    const suited = ranked.filter(({ pool }) => demand.suits(pool));
    const agents = suited.reduce((sum, { pool }) => sum + pool.size, 0);
    for (const each of suited) each.pressure += demand.claims / agents;
  }
  return ranked.sort((a, b) => a.pressure - b.pressure);
}

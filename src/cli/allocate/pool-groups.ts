import type { AllocatorOptions } from "../../index.js";
import { Random } from "../../simulate/random.js";
import type { Demand } from "./demand.js";
import type { Pool } from "./pools.js";
import { type Shapes, similarity } from "./shapes.js";

/** Beyond this many pairs of a pool and a demand, an even sample of the demands stands for all. */
const MOST_PAIRS = 4_000_000;
/** Each group costs a search for every task, and may have an agent that is only partly filled. */
const MOST_GROUPS = 4;
const SAME_SHAPE = 0.98;

export interface RankedPool {
  readonly pool: Pool;
  /** How contested its agents are. A task that could run anywhere should leave an agent to one that has few others. */
  contention: number;
}

/** Pools of like proportions, in the order in which they are filled: the least contested first. */
export type PoolGroup = readonly RankedPool[];

export function groupPools(
  pools: readonly Pool[],
  demands: readonly Demand[],
  shapes: Shapes,
  { agentOrder = "shuffled", seed = 1 }: AllocatorOptions,
): PoolGroup[] {
  const ranked = rank(agentOrder === "shuffled" ? new Random(seed).shuffled(pools) : pools, demands);
  const groups: { shape: number[]; members: RankedPool[] }[] = [];
  for (const pool of pools.toSorted((a, b) => b.size - a.size)) {
    if (groups.length === MOST_GROUPS) break;
    const shape = shapes.ofPool(pool);
    if (groups.every((group) => similarity(group.shape, shape) < SAME_SHAPE)) groups.push({ shape, members: [] });
  }
  for (const each of ranked) {
    const shape = shapes.ofPool(each.pool);
    groups.reduce((a, b) => (similarity(b.shape, shape) > similarity(a.shape, shape) ? b : a)).members.push(each);
  }
  return groups.map(({ members }) => members);
}

function rank(pools: readonly Pool[], demands: readonly Demand[]): RankedPool[] {
  const ranked = pools.map((pool) => ({ pool, contention: 0 }));
  const stride = Math.ceil((pools.length * demands.length) / MOST_PAIRS);
  for (const demand of demands.filter((_, index) => index % stride === 0)) {
    const suited = ranked.filter(({ pool }) => demand.suits(pool));
    const agents = suited.reduce((sum, { pool }) => sum + pool.size, 0);
    for (const each of suited) each.contention += demand.clients / agents;
  }
  return ranked.sort((a, b) => a.contention - b.contention);
}

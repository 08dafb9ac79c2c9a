// What the table and the JSON of sacct share.
import type { Ask } from "../../index.js";

export const WAITING_STATE = /^pending/i;
export const RUNNING_STATE = /^(?:running|suspended)/i;

/** The totals over a job's nodes. */
export interface Allocation {
  nodes: number;
  cpus: number;
  mem: number;
  gpus: number;
}

export function gangOf({ nodes, cpus, mem, gpus }: Allocation, estimateSeconds: number): Ask {
  const resources = `cpus:${Math.floor((1000 * cpus) / nodes) / 1000};mem:${Math.floor(mem / nodes)};gpus:${Math.ceil(gpus / nodes)}`;
  return { resources, count: nodes, gang: true, estimateSeconds };
}

/** The types of GPU repeat the total, which a cluster need not track. */
export function gpusAmong(names: Iterable<string>, countOf: (name: string) => number): number {
  const typed = [...names].reduce((sum, name) => sum + (name.startsWith("gres/gpu:") ? countOf(name) : 0), 0);
  return countOf("gres/gpu") || typed;
}

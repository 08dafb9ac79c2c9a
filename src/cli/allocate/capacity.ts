import { type AgentGroup, groupSize } from "../../files/agent-group.js";
import { InputError } from "../../files/input-error.js";
import type { Resources } from "../../index.js";
import type { Workload } from "./cluster.js";

/** Every launched task stays in memory until the end. */
const MAX_LAUNCHES = 5_000_000;

export interface Capacity {
  agents: number;
  /** Quantities by name. */
  totals: ReadonlyMap<string, number>;
}

export function capacityOf(groups: readonly AgentGroup[]): Capacity {
  const kinds = new Map<Resources, number>();
  for (const group of groups) kinds.set(group.resources, (kinds.get(group.resources) ?? 0) + groupSize(group));

  let agents = 0;
  const totals = new Map<string, number>();
  for (const [resources, count] of kinds) {
    agents += count;
    for (const [name, amount] of Object.entries(resources.quantities())) {
      totals.set(name, (totals.get(name) ?? 0) + amount * count);
    }
  }
  return { agents, totals };
}

/** Counts only the tasks that the cluster has room for, so that a huge `tasks` can stand for "as many as fit". */
export function refuseTooManyLaunches(workloads: readonly Workload[], { totals }: Capacity): void {
  const room = (name: string, amount: number): number => Math.floor((totals.get(name) ?? 0) / amount);
  let launches = 0;
  const smallestAsks = new Map<string, number>();
  for (const [index, workload] of workloads.entries()) {
    const asks = new Map(Object.entries(workload.task.quantities()));
    launches += Math.min(workload.tasks, ...[...asks].map(([name, amount]) => room(name, amount)));

    // A resource that every task so far asks for bounds them all together.
    for (const [name, amount] of index === 0 ? asks : smallestAsks) {
      const ask = asks.get(name);
      if (ask === undefined) smallestAsks.delete(name);
      else smallestAsks.set(name, Math.min(amount, ask));
    }
    if (Math.min(launches, ...[...smallestAsks].map(([name, amount]) => room(name, amount))) > MAX_LAUNCHES) {
      const problem = `the cluster may have room for over ${MAX_LAUNCHES} of the tasks, which is the limit of one run`;
      throw new InputError(workload.placeOf("tasks"), `${problem}; ask for fewer or larger tasks`);
    }
  }
}

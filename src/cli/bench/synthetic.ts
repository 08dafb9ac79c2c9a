// The cluster that both policies are measured on.
import { type AgentSpec, Resources } from "../../index.js";
import type { Random } from "../../simulate/random.js";

const MACHINES = [
  "cpus:16;mem:64GiB",
  "cpus:32;mem:128GiB",
  "cpus:32;mem:256GiB",
  "cpus:48;mem:192GiB",
  "cpus:64;mem:512GiB;gpus:8",
].map((text) => Resources.parse(text));
const MOST_WEIGHT = 4;
/** Enough calls to make a trip to the worker worth while, and few enough for their promises to die young. */
const BATCH_SIZE = 2000;

/** A role, or a leaf queue. */
export interface Team {
  group: string;
  name: string;
  weight: number;
}

/** In as many groups as each group has teams. */
export function drawTeams(count: number, random: Random): Team[] {
  const groups = Math.ceil(Math.sqrt(count));
  return Array.from({ length: count }, (_, index) => ({
    group: `group-${index % groups}`,
    name: `team-${index}`,
    weight: 1 + random.below(MOST_WEIGHT),
  }));
}

/** Returns their cpus. */
export async function addAgents(
  engine: { addAgent(agent: AgentSpec): Promise<unknown> },
  count: number,
  random: Random,
): Promise<number> {
  let cpus = 0;
  await inBatches(Array<undefined>(count).keys(), (index) => {
    const resources = random.pick(MACHINES);
    cpus += resources.get("cpus");
    return engine.addAgent({ id: `agent-${index}`, resources });
  });
  return cpus;
}

export async function inBatches<T>(items: Iterable<T>, call: (item: T) => Promise<unknown>): Promise<void> {
  const calls: Promise<unknown>[] = [];
  for (const item of items) if (calls.push(call(item)) === BATCH_SIZE) await Promise.all(calls.splice(0));
  await Promise.all(calls);
}

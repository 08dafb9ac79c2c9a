import {
  type ApplicationSpec,
  type Container,
  type QueueOptions,
  Resources,
  type Scheduler,
  createScheduler,
} from "../../index.js";
import type { Random } from "../../simulate/random.js";
import { isCutShort } from "../../simulate/cut-short.js";
import { type Team, addAgents, drawTeams, inBatches } from "./synthetic.js";
import type { Size, Workload } from "./workload.js";

const SHAPES = ["cpus:8;mem:32GiB", "cpus:16;mem:32GiB", "cpus:16;mem:64GiB", "cpus:16;mem:128GiB;gpus:2"].map((text) =>
  Resources.parse(text),
);
/** The cpus that are asked for, over those that there are. */
const DEMAND = 1.5;
const MOST_CONTAINERS = 40;
const USERS_PER_QUEUE = 4;
const NOW_MS = 0;

/** Applications of mixed sizes in every leaf, which want more than there is. */
export async function loadQueues({ agents, roles }: Size, random: Random): Promise<Workload<Container>> {
  const teams = drawTeams(roles, random);
  const scheduler = await createScheduler({ queues: treeOf(teams), clock: () => NOW_MS });
  const cpus = await addAgents(scheduler, agents, random);
  const applications = drawApplications(teams, DEMAND * cpus, random);
  const submitAll = (): Promise<void> => inBatches(applications, (each) => scheduler.submit(each));
  await submitAll();
  return {
    cycle: () => placeAll(scheduler),
    ownerOf: ({ applicationId }) => applicationId,
    giveBack: ({ id }) => scheduler.release(id),
    async reset() {
      await inBatches(applications, ({ id }) => scheduler.finish(id));
      await submitAll();
    },
    close: () => scheduler.close(),
  };
}

async function placeAll(scheduler: Scheduler): Promise<Container[]> {
  const decisions = await scheduler.schedule();
  return isCutShort(decisions, NOW_MS) ? decisions.placed.concat(await placeAll(scheduler)) : decisions.placed;
}

function treeOf(teams: readonly Team[]): Record<string, QueueOptions> {
  const groups: Record<string, { queues: Record<string, QueueOptions> }> = {};
  for (const { group, name, weight } of teams) (groups[group] ??= { queues: {} }).queues[name] = { weight };
  return groups;
}

function drawApplications(teams: readonly Team[], cpusWanted: number, random: Random): ApplicationSpec[] {
  const applications: ApplicationSpec[] = [];
  for (let cpus = 0; cpus < cpusWanted || applications.length < Math.max(teams.length, SHAPES.length);) {
    const index = applications.length;
    const { group, name } = teams[index] ?? random.pick(teams);
    // Each shape occurs, so that even one agent gets work.
    const [resources, count] = [SHAPES[index] ?? random.pick(SHAPES), 1 + random.below(MOST_CONTAINERS)];
    const user = `user-${random.below(USERS_PER_QUEUE)}`;
    applications.push({ id: `app-${index}`, queue: `root.${group}.${name}`, user, asks: [{ resources, count }] });
    cpus += count * resources.get("cpus");
  }
  return applications;
}

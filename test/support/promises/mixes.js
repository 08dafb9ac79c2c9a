// Random clusters, and random jobs that could each run on them alone.
import { about, gang, master, pinned, several } from "./shapes.js";
import { HOUR, MINUTE } from "./timeline.js";

const AGENT = { cpus: 16, mem: 64, gpus: 4, fpgas: 2 };

/** No limit is below one agent's resources and a master, so a job of that size is within all of them. */
function randomLeaf(dice) {
  return {
    weight: dice.between(1, 3),
    ...(dice.chance(0.4) && { order: "fair", userWeights: dice.pick([{}, { ada: 2 }]) }),
    ...(dice.chance(0.25) && { minimumUserPercent: dice.pick([25, 50]) }),
    ...randomMaximum(dice),
  };
}

const randomMaximum = (dice) =>
  dice.chance(0.25) && { maximum: dice.pick([{ gpus: 4 }, { gpus: 6 }, { cpus: 20 }, { mem: 80 }]) };

/** The arguments of a Cluster, and the paths of its leaves. */
export function randomSite(dice) {
  const [queues, leaves] = [{}, []];
  for (const name of ["a", "b", "c"].slice(0, dice.between(2, 3))) {
    const isParent = dice.chance(0.3);
    queues[name] = isParent
      ? { ...randomMaximum(dice), queues: { x: randomLeaf(dice), y: randomLeaf(dice) } }
      : randomLeaf(dice);
    leaves.push(...(isParent ? [`${name}.x`, `${name}.y`] : [name]));
  }
  return { leaves, site: { queues, agents: several(dice.between(2, 4), () => AGENT) } };
}

const SMALL = [
  { resources: { cpus: 1, mem: 4, gpus: 1 } },
  { resources: { cpus: 4, mem: 4 } },
  { resources: { cpus: 1, mem: 16 } },
  { resources: { cpus: 2, mem: 8, fpgas: 1 } },
  { resources: { cpus: 1, mem: 2 }, gpuShare: 0.5 },
  { resources: { cpus: 1, mem: 2 }, gpuShare: 0.3 },
];

const LARGE = [
  { resources: { cpus: 4, mem: 16, gpus: 4 } },
  { resources: { cpus: 2, mem: 8, gpus: 2 } },
  { resources: { cpus: 16, mem: 8 } },
  { resources: { cpus: 2, mem: 64 } },
  { resources: { cpus: 2, mem: 8, fpgas: 2 } },
];

export const smallAsk = (dice) => dice.pick(SMALL);

const randomGang = (dice) => gang({ ...smallAsk(dice), count: dice.between(2, 4) });

const KINDS = {
  small: (dice) => [{ ...smallAsk(dice), count: dice.between(1, 6) }],
  large: (dice) => [{ ...dice.pick(LARGE), count: dice.between(1, 2) }],
  gang: (dice) => [randomGang(dice)],
  twoGangs: (dice) => several(2, () => gang({ ...smallAsk(dice), count: 2 })),
  pinned: (dice) => [pinned("agent0", { ...dice.pick(LARGE), count: 1 })],
  master: (dice) => [master(), dice.chance(0.5) ? randomGang(dice) : dice.pick(LARGE)],
  stages: (dice) => [master(), ...dice.times(2, 3, (order) => ({ ...randomGang(dice), order }))],
};

export function randomJob(dice, leaves, kinds = Object.keys(KINDS)) {
  const seconds = about(dice, dice.pick([20, 60]));
  // Some estimates are right, some overrun and some missing. Only backfill reads them.
  const estimateSeconds = dice.pick([seconds, seconds, 2 * seconds, 5 * MINUTE, undefined]);
  const asks = KINDS[dice.pick(kinds)](dice).map((ask) => (ask.master ? ask : { ...ask, estimateSeconds }));
  return { queue: dice.pick(leaves), user: dice.pick(["ada", "bo", "cy"]), seconds, asks };
}

/** Submits the jobs at random times of the next two hours. */
export function trickle(cluster, dice, jobs) {
  for (const job of jobs) cluster.after(dice.between(0, 2 * HOUR), () => cluster.submit(job));
}

/** In the next hours one agent is drained for a while, or is lost and replaced. Never the one that asks are pinned to. */
export function disturb(cluster, dice) {
  const id = `agent${dice.between(1, cluster.agents.size - 1)}`;
  const [at, isLost] = [dice.between(0, 3 * HOUR), dice.chance(0.5)];
  cluster.after(at, () => (isLost ? cluster.removeAgent(id) : cluster.drain(id)));
  cluster.after(at + dice.between(1, HOUR), () => (isLost ? cluster.addAgent(AGENT) : cluster.activate(id)));
}

// Small clusters on which asks contend, and the agents and asks that belong there.
import { PARTITIONS, someOf } from "./options.js";

const OUTLINES = [
  { a: null, b: null },
  { a: null, b: null, c: null },
  { p: { a: null, b: null }, c: null },
  { p: { a: null, q: { b: null, c: null } }, r: { d: null, e: null } },
];
const RACKS = ["r1", "r2"];

const leavesOf = (outline) => Object.entries(outline).flatMap(([name, below]) => (below ? leavesOf(below) : name));

export function randomWorld(dice) {
  const outline = dice.pick(OUTLINES);
  return {
    outline,
    leaves: leavesOf(outline),
    agentIds: dice.times(2, 7, (index) => (index === 3 ? "__proto__" : `n${index}`)),
    /** How often a queue's rule, or an ask's field, is not the default. */
    fussiness: dice.pick([0, 0.1, 0.25]),
    askFussiness: dice.pick([0, 0.1, 0.25]),
    gangChance: dice.pick([0, 0.15, 0.4]),
    gpuChance: dice.pick([0, 0.5, 1]),
    oddChance: dice.pick([0, 0, 0.3]),
    partitionChance: dice.pick([0, 0, 0.3]),
    heartbeatChance: dice.pick([0, 0, 0, 0.5, 1]),
  };
}

export function randomTotal(dice, world) {
  return {
    cpus: dice.pick([4, 8, 8, 12.5]),
    mem: dice.pick([8192, 16_384]),
    ...(dice.chance(world.gpuChance) && { gpus: dice.pick([1, 2, 4]) }),
    ...someOf(dice, world.oddChance * 2.5, { ports: () => "[1-4]", slots: () => "{a,b,c}", fpga: () => 2 }),
  };
}

export const randomAttributes = (dice) => someOf(dice, 0.8, { rack: () => dice.pick(RACKS) });

export function randomAgent(dice, world, id) {
  const partition = dice.chance(world.partitionChance) ? dice.pick(PARTITIONS) : undefined;
  return { id, resources: randomTotal(dice, world), attributes: randomAttributes(dice), partition };
}

export function randomDemand(dice, world) {
  const gpu = dice.chance(world.gpuChance * 0.6) ? dice.pick(["whole", "share"]) : undefined;
  const resources = {
    ...someOf(dice, 0.85, {
      cpus: () => dice.pick([0.5, 1, 1, 2, 4, 7]),
      mem: () => dice.pick([700, 1024, 2048, 6144]),
    }),
    ...(gpu === "whole" && { gpus: dice.pick([1, 1, 2, 4]) }),
    ...someOf(dice, world.oddChance, {
      ports: () => dice.pick(["[1-1]", "[2-3]", "[3-4]"]),
      slots: () => dice.pick(["{a}", "{b,c}"]),
      fpga: () => dice.pick([0.5, 1]),
    }),
  };
  return { resources, ...(gpu === "share" && { gpuShare: dice.pick([0.25, 0.4, 0.7, 1]) }) };
}

function randomPreference(dice, world) {
  const counts = (places) => ({ [dice.pick(places)]: dice.between(1, 3), [dice.pick(places)]: 2 });
  const prefer = dice.pick([
    { agents: counts(world.agentIds) },
    { racks: counts(RACKS) },
    { agents: counts(world.agentIds), racks: counts(RACKS) },
  ]);
  return { prefer, relaxLocality: dice.chance(0.6) };
}

export function randomAsk(dice, world, id) {
  const master = dice.chance(world.askFussiness * 0.7);
  const gang = !master && dice.chance(world.gangChance);
  return {
    id,
    ...randomDemand(dice, world),
    count: master ? 1 : dice.pick(gang ? [2, 2, 3, 5] : [0, 1, 1, 2, 4, 12]),
    ...(master && { master }),
    ...(gang && { gang }),
    ...(dice.chance(0.5) && { estimateSeconds: dice.pick([0, 5, 30, 200]) }),
    ...(dice.chance(world.partitionChance) && { partition: dice.pick(PARTITIONS) }),
    ...(dice.chance(world.askFussiness) && randomPreference(dice, world)),
    ...someOf(dice, world.askFussiness, {
      order: () => dice.between(-1, 1),
      constraints: () => [[{ attribute: "rack", equals: dice.pick(RACKS) }]],
    }),
  };
}

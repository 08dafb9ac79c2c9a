// Small, crowded worlds: few users and shapes, and limits that are soon met.
import { hadoopOptions } from "fairlot";

const GIB = 1024;
const RACKS = ["r0", "r1", "r2"];
const MODELS = ["a100", "h100"];

const names = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

/** The fields whose dice come up, of `{ field: [probability, make] }`. */
export const someOf = (dice, fields) =>
  Object.fromEntries(
    Object.entries(fields).flatMap(([key, [odds, make]]) => (dice.chance(odds) ? [[key, make()]] : [])),
  );

function randomShape(dice, world) {
  const resources = { cpus: dice.pick([0.5, 1, 1, 2, 3, 4]), mem: GIB * dice.pick([0.5, 1, 1, 2, 3, 4, 6]) };
  if (world.isWide) resources.mem += 64 * dice.between(0, 15);
  if (dice.chance(0.1)) delete resources[dice.pick(["cpus", "mem"])];
  if (world.hasRare && dice.chance(0.3)) resources[dice.pick(["disk", "fpgas", "licences"])] = dice.between(1, 2);
  if (!world.hasGpus || dice.chance(0.35)) return { resources };
  if (dice.chance(0.5)) return { resources, gpuShare: dice.pick([1 / 6, 0.25, 0.3334, 0.5, 0.7, 1]) };
  return { resources: { ...resources, gpus: dice.pick([1, 1, 2, 4]) } };
}

/** Each world leaves most features out, so that the others meet often. */
export function randomWorld(dice, { isWide, style, preempts = false }) {
  const often = () => dice.pick([0, 0, 0.15, 0.5]);
  const world = {
    style,
    isWide,
    preempts,
    agents: names("n", isWide ? dice.between(15, 40) : dice.between(2, 6)),
    applications: names("app", isWide ? 70 : dice.between(3, 12)),
    users: names("u", isWide ? 12 : dice.between(1, 4)),
    labels: dice.pick([[], [], ["x"], ["x", "y"]]),
    hasGpus: dice.chance(0.45),
    hasRare: dice.chance(0.25),
    calculator: dice.pick(
      style === "schedule" ? ["exact", "exact", "exact", "memory", "dominant"] : ["exact", "memory", "dominant"],
    ),
    odds: {
      ...{ gang: style === "heartbeat" ? dice.pick([0, 0.1]) : dice.pick([0, 0.2, 0.5]), master: often() },
      ...{ prefer: often(), constraints: often() / 2, priority: often(), estimate: dice.pick([0, 0.6, 0.9, 1]) },
      ...{ maximum: dice.pick([0, 0.3, 0.7]), userLimit: dice.pick([0, 0.4, 0.8]), admission: often() },
    },
  };
  // Backfill shows only where a gang waits for containers that have estimates, and many short asks wait behind it.
  world.isJammed = style !== "heartbeat" && dice.chance(0.35);
  if (world.isJammed) {
    Object.assign(world.odds, { gang: 0.35, estimate: dice.pick([0.9, 1]), admission: 0 });
    Object.assign(world.odds, { maximum: dice.pick([0, 0.2]), userLimit: dice.pick([0, 0, 0.3]) });
    if (!isWide) world.applications = names("app", dice.between(10, 20));
  }
  world.shapes = dice.times(isWide ? 90 : 1, isWide ? 90 : 5, () => randomShape(dice, world));
  return world;
}

export function randomAttributes(dice) {
  return someOf(dice, { rack: [0.85, () => dice.pick(RACKS)], model: [0.7, () => dice.pick(MODELS)] });
}

export function randomTotal(dice, { hasGpus, hasRare }) {
  return {
    ...{ cpus: dice.pick([2, 4, 4, 8, 8, 12.5]), mem: GIB * dice.pick([4, 8, 8, 12, 16]) },
    ...someOf(dice, {
      gpus: [hasGpus ? 0.75 : 0, () => dice.pick([1, 2, 4, 4])],
      ...Object.fromEntries(
        ["disk", "fpgas", "licences"].map((name) => [name, [hasRare ? 0.6 : 0, () => dice.between(1, 6)]]),
      ),
    }),
  };
}

function randomPreference(dice, world) {
  const counts = (places) => Object.fromEntries(dice.times(1, 2, () => [dice.pick(places), dice.between(1, 3)]));
  const kind = dice.pick(["agents", "racks", "both", "both"]);
  return {
    prefer: {
      ...(kind !== "racks" && { agents: counts(world.agents) }),
      ...(kind !== "agents" && { racks: counts(RACKS) }),
    },
    relaxLocality: dice.chance(0.75),
  };
}

const CONSTRAINTS = [
  [[{ attribute: "model", equals: "a100" }]],
  [[{ attribute: "rack", notEquals: "r0" }]],
  [
    [
      { attribute: "rack", matches: "r[01]" },
      { attribute: "model", exists: true },
    ],
    [{ attribute: "model", equals: "h100" }],
  ],
];

export function randomAsk(dice, world, id) {
  const { odds, labels } = world;
  const master = id === "master" && dice.chance(0.95);
  return {
    ...{
      id,
      ...dice.pick(world.shapes),
      count: dice.pick(master ? [1, 1, 1, 0] : [0, 1, 1, 2, 2, 3, 4, world.isWide ? 20 : 8]),
    },
    ...someOf(dice, {
      master: [Number(master), () => true],
      gang: [odds.gang, () => true],
      order: [0.3, () => dice.between(-1, 2)],
      estimateSeconds: [odds.estimate, () => dice.pick([0, 1, 5, 10, 10, 30, 60, 200])],
      partition: [labels.length > 0 ? 0.35 : 0, () => dice.pick(["", ...labels])],
      constraints: [odds.constraints, () => dice.pick(CONSTRAINTS)],
    }),
    ...(dice.chance(odds.prefer) && randomPreference(dice, world)),
  };
}

const PERCENTS = [
  [],
  [[100]],
  [
    [50, 50],
    [30, 70],
    [100, 0],
    [1, 99],
  ],
  [
    [20, 30, 50],
    [60, 0, 40],
    [33.3, 33.3, 33.4],
  ],
];

function randomSizes(dice, count) {
  const each = (make) => dice.times(count, count, make);
  const mode = dice.pick(["weight", "weight", "percent", "percent", "amount", "mixed"]);
  if (mode === "weight") return each(() => ({ weight: dice.pick([0, 1, 1, 1, 2, 3]) }));
  if (mode === "percent") return dice.pick(PERCENTS[count]).map((capacity) => ({ capacity }));
  if (mode === "amount")
    return each(() => ({ capacity: { cpus: dice.between(0, 10), mem: GIB * dice.between(0, 16) } }));
  return each(() => ({ capacity: { mem: dice.pick(["25%", "2w", 4 * GIB]), "*": dice.pick(["1w", "20%"]) } }));
}

const randomMaximum = (dice) =>
  dice.pick([30, 50, 75, { cpus: dice.between(2, 10) }, { mem: GIB * dice.between(4, 16) }, { gpus: 3, mem: "80%" }]);

function randomRules(dice, { odds, users, labels }) {
  return someOf(dice, {
    maximum: [odds.maximum, () => randomMaximum(dice)],
    priority: [0.4, () => dice.between(-1, 2)],
    order: [0.5, () => dice.pick(["fifo", "fair", "fair-by-demand"])],
    queueOrder: [0.3, () => "priority"],
    minimumUserPercent: [odds.userLimit, () => dice.pick([0, 10, 25, 50])],
    userLimitFactor: [odds.userLimit, () => dice.pick([0.5, 1, 1, 1.5, 3])],
    userWeights: [odds.userLimit / 3, () => ({ [dice.pick(users)]: dice.pick([0, 0.5, 1.5, 2]) })],
    maxApplications: [odds.admission / 4, () => dice.between(2, 6)],
    maxActiveApplications: [odds.admission, () => dice.between(1, 4)],
    maxMasterPercent: [odds.master, () => dice.pick([10, 25, 50])],
    maximumAllocation: [0.04, () => ({ mem: GIB * dice.pick([4, 16]) })],
    defaultPriority: [odds.priority / 2, () => dice.between(0, 2)],
    accessiblePartitions: [labels.length > 0 ? 0.12 : 0, () => dice.some(labels)],
    defaultPartition: [labels.length > 0 ? 0.08 : 0, () => dice.pick(labels)],
    stopped: [0.01, () => true],
    preemptable: [0.05, () => false],
  });
}

/** A tree of names, with null for a leaf. */
export function randomOutline(dice, prefix = "q") {
  const below = (name) => (name.length < 4 && dice.chance(0.25) ? randomOutline(dice, name) : null);
  return Object.fromEntries(names(prefix, dice.between(1, 3)).map((name) => [name, below(name)]));
}

export const leavesIn = (outline) =>
  Object.entries(outline).flatMap(([name, below]) => (below ? leavesIn(below) : [name]));

export function randomQueues(dice, world, outline) {
  const entries = Object.entries(outline);
  const sizes = randomSizes(dice, entries.length);
  const byLabel = dice.some([...world.labels, "*"], 0.2).map((label) => [label, randomSizes(dice, entries.length)]);
  const queueOf = (below, index) => ({
    ...sizes[index],
    ...randomRules(dice, world),
    ...(byLabel.length > 0 && { partitions: Object.fromEntries(byLabel.map(([label, all]) => [label, all[index]])) }),
    ...(below && { queues: randomQueues(dice, world, below) }),
  });
  return Object.fromEntries(entries.map(([name, below], index) => [name, queueOf(below, index)]));
}

function randomHeartbeat(dice) {
  return someOf(dice, {
    maxContainers: [0.3, () => dice.between(1, 3)],
    maxOffSwitch: [0.5, () => dice.between(1, 2)],
    nodeLocalityDelay: [0.7, () => dice.between(0, 3)],
    rackLocalityDelay: [0.4, () => dice.between(0, 2)],
    rackLocalityReset: [0.3, () => false],
    continueLooking: [0.25, () => false],
  });
}

function randomPreemption(dice) {
  return someOf(dice, {
    graceSeconds: [0.7, () => dice.pick([0, 1, 10])],
    minimumRunSeconds: [0.2, () => dice.pick([5, 60])],
    tolerancePercent: [0.15, () => 25],
    observeOnly: [0.1, () => true],
  });
}

export function randomSettings(dice, world) {
  return {
    calculator: world.calculator,
    queueOrder: dice.pick(["utilization", "priority"]),
    placement: dice.pick(["spread", "best-fit", "least-fragmentation"]),
    backfill: dice.chance(world.isJammed ? 0.85 : 0.4),
    holdAfterSeconds: dice.pick([0, 10, 60, Infinity]),
    holdLimitSeconds: dice.pick([5, 60, 3600, Infinity]),
    preemption: world.preempts && randomPreemption(dice),
    minimumAllocation: dice.pick([{}, world.calculator === "exact" ? {} : { mem: GIB }, { cpus: 1, mem: GIB }]),
    maximumAllocation: dice.pick([{}, { mem: 8 * GIB }, { cpus: 4, mem: 8 * GIB }]),
    maxApplications: dice.pick([Infinity, Infinity, 10000, 4 * world.applications.length]),
    maxPriority: dice.pick([Infinity, Infinity, 1]),
    sharedPartitions: dice.some(world.labels, 0.6),
    heartbeat: randomHeartbeat(dice),
  };
}

function addProperties(dice, properties, path, outline) {
  const key = (rest) => `yarn.scheduler.capacity.${path}.${rest}`;
  const entries = Object.entries(outline);
  const percents = dice.pick(PERCENTS[entries.length].filter((all) => !all.includes(0)));
  properties[key("queues")] = Object.keys(outline).join(",");
  for (const [index, [name, below]] of entries.entries()) {
    const rules = someOf(dice, {
      capacity: [1, () => percents[index]],
      "maximum-capacity": [0.4, () => Math.max(percents[index], 60)],
      "user-limit-factor": [below ? 0 : 0.6, () => dice.pick([-1, 2, 10])],
      "minimum-user-limit-percent": [below ? 0 : 0.5, () => dice.pick([25, 50])],
      "ordering-policy": [below ? 0 : 0.3, () => "fair"],
    });
    for (const [rule, value] of Object.entries(rules)) properties[key(`${name}.${rule}`)] = value;
    if (below) addProperties(dice, properties, `${path}.${name}`, below);
  }
  return properties;
}

export function randomOptions(dice, world, outline) {
  if (world.calculator === "exact" || dice.chance(0.75)) {
    return { ...randomSettings(dice, world), queues: randomQueues(dice, world, outline) };
  }
  const { calculator, preempts: preemption } = world;
  return { ...hadoopOptions(addProperties(dice, {}, "root", outline)), calculator, preemption };
}

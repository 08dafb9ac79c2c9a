// Random scheduler options. Most stay at their default in any one run, so that each is also seen on its own.
export const USERS = ["ada", "bob", "__proto__"];
export const PARTITIONS = ["x", "y"];

/** Each field is made with that probability. */
export function someOf(dice, probability, makers) {
  return Object.fromEntries(dice.some(Object.entries(makers), probability).map(([field, make]) => [field, make()]));
}

function randomSizes(dice, count) {
  const kind = dice.weighted({ weight: 6, percent: 2, amounts: 1, mixed: 1 });
  let left = 100;
  return Array.from({ length: count }, (_, index) => {
    if (kind === "weight") return { weight: dice.pick([0, 1, 1, 1, 2, 3]) };
    if (kind === "amounts") return { capacity: someOf(dice, 0.7, { cpus: () => 6, mem: () => 8192, gpus: () => 2 }) };
    if (kind === "mixed") return { capacity: { gpus: dice.between(0, 4), "*": dice.pick(["1w", "2w", "20%"]) } };
    const capacity = index === count - 1 ? left : dice.pick([1, left >> 2, left >> 1]);
    left -= capacity;
    return { capacity };
  });
}

function randomRules(dice, { fussiness }) {
  return someOf(dice, fussiness, {
    maximum: () => dice.pick([30, 50, 80, { gpus: 2 }, { cpus: 9, fpga: 2 }, { mem: "50%" }]),
    priority: () => dice.between(0, 2),
    order: () => dice.pick(["fair", "fair-by-demand"]),
    queueOrder: () => "priority",
    minimumUserPercent: () => dice.pick([0, 25, 50]),
    userLimitFactor: () => dice.pick([0.5, 1, 2]),
    userWeights: () => ({ [dice.pick(USERS)]: dice.pick([0.5, 2]) }),
    maxActiveApplications: () => dice.between(2, 4),
    maxMasterPercent: () => dice.pick([10, 50]),
    ...someOf(dice, 0.3, {
      maxApplications: () => () => dice.between(1, 5),
      maximumAllocation: () => () => ({ cpus: 4 }),
      defaultPriority: () => () => 1,
      defaultPartition: () => () => "x",
      accessiblePartitions: () => () => dice.some(PARTITIONS),
      partitions: () => () => ({ [dice.pick(["x", "*"])]: { maximum: 50 } }),
      preemptable: () => () => false,
      stopped: () => () => dice.chance(0.3),
    }),
  });
}

/** `outline` is the tree's names, as nested objects. */
function randomQueues(dice, world, outline) {
  const siblings = Object.entries(outline);
  const sizes = randomSizes(dice, siblings.length);
  return Object.fromEntries(
    siblings.map(([name, below], index) => [
      name,
      { ...sizes[index], ...randomRules(dice, world), ...(below && { queues: randomQueues(dice, world, below) }) },
    ]),
  );
}

export function randomPreemption(dice) {
  return someOf(dice, 0.25, {
    graceSeconds: () => dice.pick([0, 2]),
    intervalSeconds: () => dice.pick([0, 0.1, 5]),
    minimumRunSeconds: () => dice.pick([3, 40]),
    tolerancePercent: () => 20,
    roundPercent: () => dice.pick([10, 50]),
    reclaimPercent: () => dice.pick([20, 50]),
    observeOnly: () => dice.chance(0.3),
  });
}

export function randomOptions(dice, world) {
  return {
    queues: randomQueues(dice, world, world.outline),
    preemption: dice.chance(0.6) && randomPreemption(dice),
    ...someOf(dice, 0.25, {
      queueOrder: () => "priority",
      placement: () => dice.pick(["best-fit", "least-fragmentation"]),
      backfill: () => true,
      holdLimitSeconds: () => dice.pick([0, 20, Infinity]),
      holdAfterSeconds: () => dice.pick([0, 10, Infinity]),
      calculator: () => dice.pick(["memory", "dominant"]),
      minimumAllocation: () => dice.pick([{ mem: 1024 }, { cpus: 1, mem: 512 }]),
      maximumAllocation: () => ({ cpus: 8, mem: 16_384 }),
      maxApplications: () => 40,
      maxPriority: () => 1,
      sharedPartitions: () => dice.some(PARTITIONS, 0.7),
      heartbeat: () =>
        someOf(dice, 0.5, {
          maxContainers: () => 3,
          maxOffSwitch: () => 1,
          nodeLocalityDelay: () => dice.between(0, 2),
          rackLocalityDelay: () => dice.between(0, 2),
          rackLocalityReset: () => false,
          continueLooking: () => false,
        }),
    }),
  };
}

// Queues and users that keep wanting more get their proportions of resource-time.
import { describe, expect, it } from "vitest";
import { Cluster } from "../support/promises/cluster.js";
import { seededDice } from "../support/promises/seeds.js";
import { cpus, equalQueues, gang, gpus, keepBusy, machines, master } from "../support/promises/shapes.js";
import { several, shares } from "../support/promises/shapes.js";
import { DAY, HOUR } from "../support/promises/timeline.js";

/** A cluster on which each of the loads always has jobs waiting. */
function loaded(site, loads) {
  const [cluster, dice] = [new Cluster(site), seededDice()];
  for (const load of loads) keepBusy(cluster, dice, load);
  return cluster;
}

/** Each amount is within a fraction `slack` of its weight's part of their sum. */
function expectSplit(amounts, weights, slack = 0.12) {
  const total = (numbers) => numbers.reduce((all, number) => all + number, 0);
  const parts = amounts.map((amount, index) => amount / total(amounts) / (weights[index] / total(weights)));
  const worst = Math.max(...parts.map((part) => Math.abs(part - 1)));
  expect(worst, `${amounts.map((amount) => amount.toFixed(2))} are not as ${weights}`).toBeLessThanOrEqual(slack);
}

const byQueue = (mean, name, queues, where) => queues.map((queue) => mean(name, { ...where, queue }));
const byUser = (mean, name, users) => users.map((user) => mean(name, { user }));

describe("queues", () => {
  it("20 equal ones get 0.4 each of 8 GPUs", () => {
    const names = several(20, (index) => `team${index}`);
    const loads = names.map((queue) => ({ queue, asks: [gpus(1)], depth: 1 }));
    const mean = loaded({ queues: equalQueues(...names), agents: machines(1) }, loads).measure(2 * DAY);
    expect(mean("gpus")).toBeCloseTo(8);
    expectSplit(byQueue(mean, "gpus", names), Array(20).fill(1), 0.15);
  });

  it.each([1, 3])("get their parts beside one whose jobs run for three days, at a weight of %i", (weight) => {
    const loads = [
      { queue: "short", asks: [gpus(8)], minutes: 180 },
      { queue: "long", asks: [gpus(8)], minutes: 3 * 24 * 60 },
    ];
    const cluster = loaded({ queues: { short: { weight }, long: {} }, agents: machines(1) }, loads);
    // Debts halve in a week, so such a job is never paid for in full.
    expect(cluster.measure(200 * DAY)("gpus", { queue: "short" })).toBeGreaterThan((0.75 * 8 * weight) / (weight + 1));
  });

  it.each(["mem", "licences"])("share %s by weight, though it holds only two containers", (name) => {
    const queues = { a: { weight: 1 }, b: { weight: 2 }, c: { weight: 4 } };
    const loads = ["a", "b", "c"].map((queue) => ({ queue, asks: [{ resources: { cpus: 1, [name]: 50 } }] }));
    const mean = loaded({ queues, agents: [{ cpus: 64, [name]: 100 }] }, loads).measure(4 * DAY);
    expectSplit(byQueue(mean, name, ["a", "b", "c"]), [1, 2, 4]);
  });

  it("get equal dominant shares when one wants cpus and the other mem", () => {
    const loads = [
      { queue: "a", asks: [{ resources: { cpus: 3, mem: 20 } }] },
      { queue: "b", asks: [{ resources: { cpus: 2, mem: 30 } }] },
    ];
    const mean = loaded({ queues: equalQueues("a", "b"), agents: [{ cpus: 12, mem: 120 }] }, loads).measure(2 * DAY);
    expectSplit([mean("cpus", { queue: "a" }) / 12, mean("mem", { queue: "b" }) / 120], [1, 1]);
  });

  it("get equal GPU time with shares and with whole cards", () => {
    const loads = [
      { queue: "a", asks: [shares(0.5)] },
      { queue: "b", asks: [gpus(1)] },
      { queue: "c", asks: [gpus(1)] },
    ];
    const site = { queues: equalQueues("a", "b", "c"), agents: machines(1, { gpus: 2 }) };
    expectSplit(byQueue(loaded(site, loads).measure(4 * DAY), "gpus", ["a", "b", "c"]), [1, 1, 1]);
  });

  it("get their capacities at each level of the tree", () => {
    const queues = { a: { capacity: 30 }, b: { capacity: 70, queues: { x: { capacity: 25 }, y: { capacity: 75 } } } };
    const leaves = ["a", "b.x", "b.y"];
    const loads = leaves.map((queue) => ({ queue, asks: [gpus(4)] }));
    const mean = loaded({ queues, agents: machines(1) }, loads).measure(4 * DAY);
    expectSplit(byQueue(mean, "gpus", leaves), [30, 17.5, 52.5]);
  });

  it("take turns under their parent's maximum, gangs and singles alike", () => {
    const queues = { p: { maximum: { gpus: 4 }, queues: equalQueues("x", "y") } };
    const loads = [
      { queue: "p.x", asks: [gpus(1)] },
      { queue: "p.y", asks: [gang(gpus(1, 4))] },
    ];
    const mean = loaded({ queues, agents: machines(2) }, loads).measure(5 * DAY);
    expectSplit(byQueue(mean, "gpus", ["p.x", "p.y"]), [1, 1], 0.2);
  });

  it("get no more and no less for having masters", () => {
    const loads = [
      { queue: "a", asks: [master(), gang(gpus(2, 2))] },
      { queue: "b", asks: [gpus(4)] },
      { queue: "c", asks: [gpus(4)] },
    ];
    const mean = loaded({ queues: equalQueues("a", "b", "c"), agents: machines(1) }, loads).measure(3 * DAY);
    expectSplit(byQueue(mean, "gpus", ["a", "b", "c"]), [1, 1, 1]);
  });

  it("take turns with backfill, though one's jobs are short and estimated", () => {
    const loads = [
      { queue: "a", asks: [{ ...gpus(2), estimateSeconds: 0.75 * HOUR }], minutes: 30 },
      { queue: "b", asks: [{ ...gang(gpus(2, 4)), estimateSeconds: 3 * HOUR }], minutes: 120 },
    ];
    const mean = loaded({ queues: equalQueues("a", "b"), agents: machines(1), backfill: true }, loads).measure(5 * DAY);
    expectSplit(byQueue(mean, "gpus", ["a", "b"]), [1, 1], 0.2);
  });

  it("get no more for their applications' priorities", () => {
    const loads = ["a", "b", "c"].map((queue, priority) => ({ queue, priority, asks: [gpus(4)] }));
    const mean = loaded({ queues: equalQueues("a", "b", "c"), agents: machines(1) }, loads).measure(3 * DAY);
    expectSplit(byQueue(mean, "gpus", ["a", "b", "c"]), [1, 1, 1]);
  });

  it("get their turns at the GPUs, though one also uses the cpus that nobody else wants", () => {
    const loads = [{ queue: "a", asks: [cpus(6)] }, ...["a", "b", "c"].map((queue) => ({ queue, asks: [gpus(1)] }))];
    const mean = loaded({ queues: equalQueues("a", "b", "c"), agents: [{ cpus: 12, gpus: 3 }] }, loads).measure(
      3 * DAY,
    );
    expectSplit(byQueue(mean, "gpus", ["a", "b", "c"]), [1, 1, 1], 0.2);
  });

  it("share what is left when agents are drained and lost", () => {
    const loads = ["a", "b"].map((queue) => ({ queue, asks: [gpus(8)] }));
    const cluster = loaded({ queues: { a: { weight: 3 }, b: {} }, agents: machines(3) }, loads);
    cluster.run(6 * HOUR);
    cluster.drain("agent0");
    cluster.removeAgent("agent1");
    expectSplit(byQueue(cluster.measure(5 * DAY), "gpus", ["a", "b"]), [3, 1]);
  });
});

describe("partitions", () => {
  it("have their own weights and their own turns", () => {
    const queues = {
      a: { weight: 3, partitions: { fast: { weight: 1 } } },
      b: { partitions: { fast: { weight: 2 } } },
    };
    const agents = [...machines(1), ...machines(1, { partition: "fast" })];
    const loads = ["a", "b"].flatMap((queue) =>
      ["", "fast"].map((partition) => ({ queue, asks: [{ ...gpus(8), partition }] })),
    );
    const mean = loaded({ queues, agents }, loads).measure(5 * DAY);
    expectSplit(byQueue(mean, "gpus", ["a", "b"], { partition: "" }), [3, 1]);
    expectSplit(byQueue(mean, "gpus", ["a", "b"], { partition: "fast" }), [1, 2]);
  });

  it("that are shared are lent in turns", () => {
    const agents = [{ cpus: 4 }, ...machines(1, { partition: "fast" })];
    const site = { queues: equalQueues("a", "b", "c"), agents, sharedPartitions: ["fast"] };
    const loads = ["a", "b", "c"].map((queue) => ({ queue, asks: [gpus(4)] }));
    expectSplit(byQueue(loaded(site, loads).measure(3 * DAY), "gpus", ["a", "b", "c"]), [1, 1, 1]);
  });
});

describe("the users of a fair leaf", () => {
  const fair = (more) => ({ queues: { default: { order: "fair", ...more } }, agents: machines(1) });

  it("get a half for weight 3 beside three others, however many jobs those submit", () => {
    const others = ["bo", "cy", "di"].map((user) => ({ user, asks: [gpus(2)], depth: 3 }));
    const cluster = loaded(fair({ userWeights: { ada: 3 } }), [...others, { user: "ada", asks: [gpus(2)], depth: 1 }]);
    expectSplit(byUser(cluster.measure(2 * DAY), "gpus", ["ada", "bo", "cy", "di"]), [3, 1, 1, 1]);
  });

  it("go by weight when only one job fits at a time", () => {
    const loads = ["ada", "bo", "cy"].map((user) => ({ user, asks: [gpus(8)] }));
    const mean = loaded(fair({ userWeights: { bo: 2, cy: 3 } }), loads).measure(7 * DAY);
    expectSplit(byUser(mean, "gpus", ["ada", "bo", "cy"]), [1, 2, 3]);
  });

  it.each([{}, { minimumUserPercent: 25 }, { userWeights: { bo: 2 } }])(
    "get their time with gangs, given %j",
    (more) => {
      const loads = [
        { user: "ada", asks: [gpus(2)] },
        { user: "bo", asks: [gang(gpus(2, 4))] },
      ];
      const mean = loaded(fair(more), loads).measure(5 * DAY);
      expectSplit(byUser(mean, "gpus", ["ada", "bo"]), [1, more.userWeights?.bo ?? 1], 0.2);
    },
  );

  it("leave the rest to the others when one is at its limit", () => {
    const loads = ["ada", "bo", "cy"].map((user) => ({ user, asks: [cpus(2)] }));
    const site = { ...fair({ userLimitFactor: 0.25, userWeights: { cy: 2 } }), agents: [{ cpus: 16 }] };
    expect(byUser(loaded(site, loads).measure(DAY), "cpus", ["ada", "bo", "cy"])).toEqual([4, 4, 8]);
  });

  it("pay nothing later for an idle leaf, and earn nothing by staying away", () => {
    const cluster = loaded(fair(), [{ user: "ada", asks: [gpus(2)] }]);
    cluster.run(2 * DAY);
    keepBusy(cluster, seededDice(), { user: "bo", asks: [gpus(2)] });
    expectSplit(byUser(cluster.measure(12 * HOUR), "gpus", ["ada", "bo"]), [1, 1], 0.15);
  });

  it("earn only a bounded credit by waiting", () => {
    const cluster = loaded(fair(), []);
    const service = cluster.submit({ user: "ada", asks: [gpus(8)] });
    cluster.run(0);
    for (const user of ["ada", "bo"]) keepBusy(cluster, seededDice(), { user, asks: [gpus(4)] });
    cluster.run(30 * DAY);
    cluster.finish(service);
    cluster.run(36 * HOUR);
    expectSplit(byUser(cluster.measure(DAY), "gpus", ["ada", "bo"]), [1, 1], 0.2);
  });
});

// With preemption, a queue gets its guarantee within the grace period, if queues beyond theirs can give it.
import { describe, expect, it } from "vitest";
import { Cluster } from "../support/promises/cluster.js";
import { withDice } from "../support/promises/seeds.js";
import { cpus, equalQueues, gang, gpus, machines, master, pinned, shares } from "../support/promises/shapes.js";
import { HOUR, MINUTE } from "../support/promises/timeline.js";

const GRACE = 15;

/** Two equal queues unless the site says otherwise, and endless jobs that have run for ten minutes. */
function occupied(site, ...jobs) {
  const cluster = new Cluster({ queues: equalQueues("a", "b"), agents: machines(2), preemption: true, ...site });
  for (const job of jobs) {
    cluster.submit({ queue: "a", ...job });
    cluster.run(0);
  }
  cluster.run(10 * MINUTE);
  return cluster;
}

function expectBack(cluster, job, name, amount, { within = GRACE, ...where } = {}) {
  const { queue } = cluster.submit({ queue: "b", ...job });
  cluster.run(within);
  expect(cluster.held(name, { queue, ...where })).toBeCloseTo(amount);
}

describe("a guarantee comes back", () => {
  it.each(["mem", "licences"])("in %s", (name) => {
    const asks = [{ resources: { cpus: 1, [name]: 10 }, count: 12 }];
    const cluster = occupied({ queues: { a: {}, b: { weight: 3 } }, agents: machines(2, { [name]: 60 }) }, { asks });
    expectBack(cluster, { asks }, name, 90);
  });

  it.each([
    [gpus(1, 4), shares(0.25, 16)],
    [shares(0.25, 16), gpus(1, 4)],
    [shares(0.3, 12), shares(0.5, 8)],
  ])("from %j to %j", (theirs, ours) => {
    expectBack(occupied({ agents: machines(1, { gpus: 4 }) }, { asks: [theirs] }), { asks: [ours] }, "gpus", 2);
  });

  it("when GPUs are idle, but others have the cpus beside them", () => {
    const cluster = occupied({}, { asks: [cpus(16, 8)] });
    expectBack(cluster, { asks: [{ resources: { cpus: 8, gpus: 2 }, count: 8 }] }, "gpus", 8);
  });

  it("that is stated as amounts", () => {
    const queues = { a: { capacity: { gpus: 4 } }, b: { capacity: { gpus: 12 } } };
    const asks = [{ resources: { cpus: 1, gpus: 2 }, count: 8 }];
    expectBack(occupied({ queues }, { asks }), { asks }, "gpus", 12);
  });

  it.each([
    ["two gangs", [gang(gpus(4)), gang(gpus(1, 4))]],
    ["a master and its gang", [master(), gang(gpus(2, 4))]],
    ["a pinned ask", [pinned("agent1", gpus(4, 2))]],
  ])("to %s", (_, asks) => {
    expectBack(occupied({}, { asks: [gpus(1, 16)] }), { asks }, "gpus", 8);
  });

  it("to a master and its singles", () => {
    expectBack(occupied({}, { asks: [gpus(1, 16)] }), { asks: [master(), gpus(1, 8)] }, "gpus", 8);
  });

  it("to a master, and then to what it asks for", () => {
    const job = { thinkSeconds: 30, asks: [master(4), gang(cpus(4, 15))] };
    expectBack(occupied({}, { asks: [cpus(8, 16)] }), job, "cpus", 64, { within: GRACE + 30 + GRACE });
  });

  it("from a gang, from masters, and from a higher priority", () => {
    const jobs = [
      { asks: [gang(gpus(1, 6))] },
      ...[1, 2, 3, 4, 5].map(() => ({ asks: [{ ...gpus(2), master: true }, cpus(1)] })),
    ];
    const cluster = occupied(
      { queues: { a: { defaultPriority: 9 }, b: { weight: 7 } } },
      ...jobs.map((job) => ({ ...job, priority: 9 })),
    );
    expectBack(cluster, { asks: [gpus(2, 7)] }, "gpus", 14);
  });

  it("up to the limit of the user who wants it", () => {
    const cluster = occupied({ queues: { a: {}, b: { userLimitFactor: 0.5 } } }, { asks: [gpus(1, 16)] });
    expectBack(cluster, { asks: [gpus(1, 16)] }, "gpus", 4);
    expect(cluster.marks.kills).toHaveLength(4);
  });

  it.each([
    [{ minimumUserPercent: 50 }, [4, 4]],
    [{ order: "fair", userWeights: { ada: 3 } }, [6, 2]],
  ])("split among the users, given %j", (b, split) => {
    const cluster = occupied({ queues: { a: {}, b } }, { asks: [gpus(1, 16)] });
    for (const user of ["ada", "bo"]) cluster.submit({ queue: "b", user, asks: [gpus(1, 16)] });
    cluster.run(GRACE);
    expect(["ada", "bo"].map((user) => cluster.held("gpus", { queue: "b", user }))).toEqual(split);
  });

  it("to a gang under a parent at its maximum", () => {
    const queues = { p: { maximum: { gpus: 8 }, queues: equalQueues("x", "y") } };
    const cluster = occupied({ queues }, { queue: "p.x", asks: [gpus(1, 8)] });
    expectBack(cluster, { queue: "p.y", asks: [gang(gpus(2, 2))] }, "gpus", 4);
  });

  it("past the hold of a queue that is beyond its own", () => {
    const cluster = occupied({}, { asks: [gpus(1, 10)] }, { asks: [gang(gpus(8, 2))] }, { asks: [gpus(1, 6)] });
    expectBack(cluster, { asks: [gpus(1, 8)] }, "gpus", 8);
  });

  it("in a partition, by the sizes there", () => {
    const queues = { a: {}, b: { partitions: { fast: { weight: 3 } } } };
    const agents = [...machines(1), ...machines(1, { partition: "fast" })];
    const asks = [{ ...gpus(1, 8), partition: "fast" }];
    const cluster = occupied({ queues, agents }, { asks }, { asks: [gpus(1, 8)] });
    expectBack(cluster, { asks }, "gpus", 6);
    expect(cluster.held("gpus", { partition: "" })).toBe(8);
  });

  it("in a shared partition, from those that borrow it", () => {
    const agents = [...machines(1), ...machines(1, { partition: "fast" })];
    const queues = { a: { accessiblePartitions: [] }, b: {} };
    const cluster = occupied({ queues, agents, sharedPartitions: ["fast"] }, { asks: [gpus(1, 16)] });
    expect(cluster.held("gpus")).toBe(16);
    expectBack(cluster, { asks: [{ ...gpus(4, 2), partition: "fast" }] }, "gpus", 8);
  });

  it("after the agent that it ran on is lost", () => {
    const cluster = occupied({}, { asks: [gpus(1, 8)] }, { queue: "b", asks: [gpus(1, 8)] });
    cluster.removeAgent("agent1");
    cluster.run(GRACE);
    expect(cluster.held("gpus", { queue: "b" })).toBe(4);
  });

  it.each(["drain", "removeAgent"])("one grace period after %s takes the claimed agent", (call) => {
    const cluster = occupied({ agents: machines(3) }, { asks: [gpus(1, 24)] });
    expectBack(cluster, { asks: [gpus(8)] }, "gpus", 0, { within: 5 });
    cluster[call](cluster.marks.made[0].victim.agent.id);
    cluster.run(GRACE);
    expect(cluster.held("gpus", { queue: "b" })).toBe(8);
  });

  it("as soon as late victims are released, and their room goes to nobody else", () => {
    const cluster = occupied({ releaseSeconds: 2 * HOUR }, { asks: [gpus(1, 14)] });
    const job = cluster.submit({ queue: "b", asks: [gang(gpus(8))] });
    cluster.after(1, () => cluster.submit({ queue: "a", asks: [gpus(1, 8)] }));
    cluster.run(3 * HOUR);
    expect(job.startedAt - job.submittedAt).toBe(GRACE + 2 * HOUR);
    expect(cluster.marks.kills).toHaveLength(6);
  });

  it("as soon as the victims have had their minimumRunSeconds", () => {
    const cluster = occupied({ preemption: { minimumRunSeconds: HOUR, graceSeconds: 100 } }, { asks: [gpus(1, 16)] });
    const job = cluster.submit({ queue: "b", asks: [gpus(4)] });
    cluster.run(2 * HOUR);
    expect(job.startedAt).toBe(HOUR + 100);
  });

  it("from the queues that may be preempted", () => {
    const queues = { a: {}, b: { weight: 2 }, safe: { preemptable: false } };
    const cluster = occupied({ queues }, { asks: [gpus(1, 8)] }, { queue: "safe", asks: [gpus(1, 8)] });
    expectBack(cluster, { asks: [gpus(1, 8)] }, "gpus", 4);
    expect(cluster.held("gpus", { queue: "safe" })).toBe(8);
  });
});

it("every queue of a random tree has its guarantee one grace period after all ask for it", () => {
  withDice(15, (dice) => {
    // Whole guarantees and asks of one size, so that there is one right outcome.
    const guarantees = new Map();
    const grow = (path, depth) => {
      const names = depth === 0 || (depth < 3 && dice.chance(0.4)) ? ["x", "y"] : [];
      const children = names.map((name) => [name, grow([...path, name], depth + 1)]);
      const weight = children.reduce((all, [, child]) => all + child.weight, 0) || dice.between(1, 4);
      if (names.length === 0) guarantees.set(path.join("."), weight);
      return {
        weight,
        ...(names.length > 0 ? { queues: Object.fromEntries(children) } : { order: dice.pick(["fifo", "fair"]) }),
      };
    };
    const { queues, weight: total } = grow([], 0);
    const [name, ask] = dice.pick([
      ["gpus", gpus(1, total)],
      ["mem", { resources: { mem: 1 }, count: total }],
      ["fpgas", { resources: { fpgas: 1 }, count: total }],
    ]);
    const agents = [1, total - 1].map((amount) => ({ cpus: 8, [name]: amount }));
    const leaves = [...guarantees.keys()];
    const cluster = occupied(
      { queues, agents },
      ...dice.times(1, 2, () => ({ queue: dice.pick(leaves), asks: [ask] })),
    );
    for (const queue of leaves) {
      cluster.run(dice.pick([0, 0, 4, 20]));
      cluster.submit({ queue, asks: [ask] });
    }
    cluster.run(GRACE);
    expect(new Map(leaves.map((queue) => [queue, cluster.held(name, { queue })]))).toEqual(guarantees);
  });
});

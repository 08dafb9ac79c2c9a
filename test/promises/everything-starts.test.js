// While containers keep ending, whatever could run on the empty cluster runs.
import { describe, expect, it } from "vitest";
import { Cluster } from "../support/promises/cluster.js";
import { disturb, randomJob, randomSite, smallAsk, trickle } from "../support/promises/mixes.js";
import { seededDice, withDice } from "../support/promises/seeds.js";
import { about, cpus, equalQueues, gang, gpus, keepBusy, machines, master } from "../support/promises/shapes.js";
import { pinned, several, shares } from "../support/promises/shapes.js";
import { DAY, HOUR, MINUTE } from "../support/promises/timeline.js";

function expectToFinish(cluster, jobs, seconds) {
  const stuck = () => jobs.filter(({ finishedAt }) => finishedAt === undefined);
  cluster.run(seconds, () => stuck().length === 0);
  expect(stuck().map(({ id, queue, waitingAsks }) => `${id} in ${queue}: ${JSON.stringify(waitingAsks)}`)).toEqual([]);
}

/** Nothing else runs, so whatever is left over is in a deadlock. */
function expectNoDeadlock(site, specs) {
  const [cluster, dice] = [new Cluster(site), seededDice()];
  const jobs = specs.map((spec) => cluster.submit({ seconds: about(dice, 10), ...spec }));
  expectToFinish(cluster, jobs, 7 * DAY);
}

/** The job comes once the loads have filled the cluster, and they never let up. */
function expectNoStarving(site, loads, spec, meanwhile = () => {}) {
  const [cluster, dice] = [new Cluster(site), seededDice()];
  for (const load of loads) keepBusy(cluster, dice, { minutes: 30, ...load });
  cluster.run(2 * HOUR);
  const job = cluster.submit({ seconds: 10 * MINUTE, ...spec });
  meanwhile(cluster);
  expectToFinish(cluster, [job], DAY);
}

describe.each(["fifo", "fair"])("no deadlock in a %s leaf", (order) => {
  const site = (leaf, agents = [{ cpus: 16 }]) => ({ queues: { default: { order, ...leaf } }, agents });
  const stages = [master(), ...[2, 12, 4].map((count, order) => ({ ...gang(cpus(1, count)), order }))];
  const late = (...asks) => ({ thinkSeconds: 30, asks: [master(), ...asks] });

  it("of jobs with two gang asks", () => {
    const jobs = several(4, () => ({ asks: [gang(cpus(4, 2)), gang(cpus(1, 8))] }));
    expectNoDeadlock(site(), jobs);
  });

  it.each([{}, { maxMasterPercent: 50 }, { maximum: { cpus: 14 } }, { userLimitFactor: 0.85 }])(
    "of masters and their gangs, given %j",
    (leaf) => {
      const jobs = several(12, () => ({ asks: [master(), gang(cpus(4, 3))] }));
      expectNoDeadlock(site(leaf), jobs);
    },
  );

  it.each([{}, { maximum: { cpus: 14 } }])("of masters with stages, given %j", (leaf) => {
    const jobs = several(8, () => ({ asks: stages }));
    expectNoDeadlock(site(leaf, [{ cpus: leaf.maximum ? 64 : 16 }]), jobs);
  });

  it("of masters with stages, under a user's limit", () => {
    const jobs = several(2, () => ({ asks: [master(), cpus(1), { ...cpus(3), order: 1 }] }));
    expectNoDeadlock(site({ userLimitFactor: 0.5 }, [{ cpus: 8 }]), jobs);
  });

  it("of masters whose work may borrow a shared partition", () => {
    const agents = [{ cpus: 16 }, { cpus: 2, partition: "spare" }];
    const jobs = several(20, () => ({ asks: [master(), gang(cpus(4, 3))] }));
    expectNoDeadlock({ ...site({}, agents), sharedPartitions: ["spare"] }, jobs);
  });

  it("of masters whose work is in another partition", () => {
    const agents = [{ cpus: 4 }, { cpus: 4, partition: "fast" }];
    const across = (from, to) => ({
      asks: [
        { ...master(), partition: from },
        { ...cpus(4), partition: to },
      ],
    });
    expectNoDeadlock(site({}, agents), [across("fast", ""), across("", "fast")]);
  });

  it("of masters that ask for their work once they run", () => {
    const jobs = several(24, () => late(gang(cpus(2, 2))));
    expectNoDeadlock(site(), jobs);
  });

  it("of masters that ask for one stage after another", () => {
    const jobs = several(24, () => late(...[1, 4, 2].map((count, order) => ({ ...gang(cpus(1, count)), order }))));
    expectNoDeadlock(site(), jobs);
  });

  it.each([{ maximum: { cpus: 4 } }, { userLimitFactor: 0.25 }])("of masters that ask later, given %j", (leaf) => {
    const jobs = several(4, () => late(cpus(1)));
    expectNoDeadlock(site(leaf), jobs);
  });

  it("of masters that ask later for most of the cluster, given maxMasterPercent", () => {
    const jobs = several(12, () => late(gang(cpus(4, 3))));
    expectNoDeadlock(site({ maxMasterPercent: 25 }), jobs);
  });
});

it("no deadlock of masters in two queues that ask for their work once they run", () => {
  const jobs = ["a", "b"].map((queue) => ({ queue, thinkSeconds: 30, asks: [master(), cpus(1)] }));
  expectNoDeadlock({ queues: equalQueues("a", "b"), agents: [{ cpus: 2 }] }, jobs);
});

describe("among small jobs that never stop coming", () => {
  const two = { queues: equalQueues("a", "b"), agents: machines(2) };
  const singles = (queue, more) => ({ queue, asks: [gpus(1)], ...more });

  it.each(["mem", "licences"])("an ask for all of an agent's %s starts", (name) => {
    const agents = several(2, () => ({ cpus: 64, [name]: 60 }));
    const ask = (amount) => ({ resources: { cpus: 1, [name]: amount } });
    expectNoStarving({ ...two, agents }, [{ queue: "a", asks: [ask(10)] }], { queue: "b", asks: [ask(60)] });
  });

  it.each([gpus(1), shares(0.9), gang(shares(0.6, 2))])("%j starts on cards that are cut into shares", (ask) => {
    const site = { ...two, agents: machines(1, { gpus: 2 }) };
    expectNoStarving(site, [{ queue: "a", asks: [shares(0.25)] }], { queue: "b", asks: [ask] });
  });

  it.each(["p.x", "p.y"])("a gang in %s gets under the parent's maximum", (queue) => {
    const queues = { p: { maximum: { gpus: 6 }, queues: equalQueues("x", "y") } };
    expectNoStarving({ ...two, queues }, [singles("p.x")], { queue, asks: [gang(gpus(1, 6))] });
  });

  it("a gang gets under its maximum and finds room, when it needs both at once", () => {
    const queues = { a: { maximum: { gpus: 8 } }, b: {} };
    expectNoStarving({ ...two, queues }, [singles("a"), singles("b")], { queue: "a", asks: [gang(gpus(8))] });
  });

  describe.each(["fifo", "fair"])("in a %s leaf", (order) => {
    it.each([{ userLimitFactor: 0.5 }, { minimumUserPercent: 25 }])("a gang gets under %j", (limit) => {
      const loads = ["ada", "bo"].map((user) => singles("a", { user }));
      const site = { ...two, queues: { a: { order, ...limit } } };
      expectNoStarving(site, loads, { queue: "a", user: "ada", asks: [gang(gpus(2, 4))] });
    });

    it("the last container of a job with a master starts", () => {
      const site = { queues: { a: { order } }, agents: machines(1, { gpus: 1 }) };
      expectNoStarving(site, [singles("a")], { queue: "a", asks: [master(), gpus(1, 2)] });
    });

    it("each stage of a job starts", () => {
      const asks = [master(), ...[1, 4, 2].map((count, order) => ({ ...gang(gpus(4, count)), order }))];
      const site = { ...two, queues: { a: { order }, b: {} } };
      expectNoStarving(site, [singles("a"), singles("b")], { queue: "a", thinkSeconds: 30, asks });
    });
  });

  it("a gang starts though the small jobs have masters that ask later", () => {
    const load = { queue: "a", thinkSeconds: 30, asks: [master(), cpus(3)] };
    expectNoStarving({ ...two, agents: [{ cpus: 16 }] }, [load], { queue: "b", asks: [gang(cpus(4, 4))] });
  });

  it.each([
    ["cpus that nobody else wants", cpus(64)],
    ["more than its guarantee", gpus(4)],
  ])("a job starts though a service of its queue has %s", (_, ask) => {
    const cluster = new Cluster({ queues: equalQueues("a", "b", "c"), agents: machines(1) });
    cluster.submit({ queue: "a", asks: [ask] });
    for (const queue of ["b", "c"]) keepBusy(cluster, seededDice(), singles(queue, { minutes: 240 }));
    cluster.run(HOUR);
    expectToFinish(cluster, [cluster.submit(singles("a", { seconds: MINUTE }))], 7 * DAY);
  });

  it("a gang starts in its partition though borrowers want it", () => {
    const site = {
      ...two,
      agents: [...machines(1), ...machines(1, { partition: "fast" })],
      sharedPartitions: ["fast"],
    };
    expectNoStarving(site, [singles("a")], { queue: "b", asks: [{ ...gang(gpus(4, 2)), partition: "fast" }] });
  });

  it.each([45 * MINUTE, MINUTE, undefined])("a gang starts with backfill, when they estimate %s seconds", (seconds) => {
    const load = { queue: "a", asks: [{ ...gpus(1), estimateSeconds: seconds }] };
    expectNoStarving({ ...two, backfill: true }, [load], { queue: "b", asks: [gang(gpus(8, 2))] });
  });

  it.each(["drain", "removeAgent"])("a gang starts though %s takes agents that were held for it", (call) => {
    const meanwhile = (cluster) =>
      cluster.after(10 * MINUTE, () => ["agent0", "agent1"].forEach((id) => cluster[call](id)));
    const site = { ...two, agents: machines(4, { gpus: 4 }) };
    expectNoStarving(site, [singles("a")], { queue: "b", asks: [gang(gpus(4, 2))] }, meanwhile);
  });

  it("a pinned ask starts once its drained agent is back", () => {
    const meanwhile = (cluster) => {
      cluster.drain("agent1");
      cluster.after(10 * MINUTE, () => cluster.activate("agent1"));
    };
    expectNoStarving(two, [singles("a")], { queue: "b", asks: [pinned("agent1", gpus(8))] }, meanwhile);
  });

  it("a gang starts though another leaf's jobs have a higher priority", () => {
    expectNoStarving(two, [singles("a", { priority: 9 })], { queue: "b", asks: [gang(gpus(8, 2))] });
  });

  it("a gang of a higher priority takes the hold of a lower one, and both start", () => {
    const cluster = new Cluster(two);
    keepBusy(cluster, seededDice(), singles("b", { minutes: 30 }));
    const [low, high] = [0, 5].map((priority) => {
      cluster.run(10 * MINUTE);
      return cluster.submit({ queue: "a", priority, seconds: 10 * MINUTE, asks: [gang(gpus(8, 2))] });
    });
    expectToFinish(cluster, [low, high], DAY);
    expect(high.startedAt).toBeLessThan(low.startedAt);
  });
});

describe.each([{}, { backfill: true }, { preemption: true, releaseSeconds: 40 }])("random mixes, given %j", (more) => {
  it("all finish, while agents come and go", () => {
    withDice(8, (dice) => {
      const { site, leaves } = randomSite(dice);
      const cluster = new Cluster({ ...site, ...more });
      const jobs = several(20, () => randomJob(dice, leaves));
      trickle(cluster, dice, jobs);
      disturb(cluster, dice);
      cluster.run(2 * HOUR);
      expectToFinish(cluster, cluster.unfinished, 7 * DAY);
    });
  });

  // With preemption, room that is guaranteed to others may rightly be out of reach.
  if (more.preemption) return;
  it("finish among small jobs that never stop coming", () => {
    withDice(4, (dice) => {
      const { site, leaves } = randomSite(dice);
      const cluster = new Cluster({ ...site, ...more });
      for (const queue of leaves) keepBusy(cluster, dice, { queue, depth: 1, asks: [smallAsk(dice)] });
      cluster.run(HOUR);
      const jobs = several(3, () => cluster.submit(randomJob(dice, leaves)));
      expectToFinish(cluster, jobs, 3 * DAY);
    });
  });
});

// Room stands idle only for an ask that it will let start, and behind something endless the loss is bounded.
import { describe, expect, it } from "vitest";
import { fitOn, sizeOf } from "../support/promises/books.js";
import { Cluster } from "../support/promises/cluster.js";
import { seededDice, withDice } from "../support/promises/seeds.js";
import { about, cpus, equalQueues, gang, gpus, keepBusy, machines, master } from "../support/promises/shapes.js";
import { pinned, shares } from "../support/promises/shapes.js";
import { DAY, HOUR, MINUTE } from "../support/promises/timeline.js";

/** The service never ends, the blocked job cannot start beside it, and the load would use all the rest. */
function behindService(site, { service, blocked, load }) {
  const cluster = new Cluster(site);
  const endless = cluster.submit(service);
  cluster.run(MINUTE);
  const job = cluster.submit({ seconds: 10 * MINUTE, ...blocked });
  keepBusy(cluster, seededDice(), { minutes: 90, ...load });
  return { cluster, endless, job };
}

describe("behind an endless service", () => {
  it("all 32 GPUs go back to work, and the gang runs once the service ends", () => {
    const { cluster, endless, job } = behindService(
      { agents: machines(4) },
      { service: { asks: [gpus(1)] }, blocked: { asks: [gang(gpus(8, 4))] }, load: { asks: [gpus(1)], minutes: 240 } },
    );
    cluster.run(2 * HOUR);
    expect(cluster.measure(DAY)("gpus")).toBeCloseTo(32);
    cluster.finish(endless);
    cluster.run(12 * HOUR, () => job.finishedAt);
    expect(job.finishedAt).toBeDefined();
  });

  const licences = (amount) => ({ resources: { cpus: 1, licences: amount } });
  const estimated = (estimateSeconds) => ({ ...gpus(1), estimateSeconds });
  const one = { service: { asks: [gpus(1)] }, blocked: { asks: [gang(gpus(2, 4))] }, load: { asks: [gpus(1)] } };
  const leaf = (options, count = 1) => ({ queues: { default: options }, agents: machines(count) });

  it.each([
    [
      "a custom resource",
      { agents: [{ cpus: 64, licences: 8 }] },
      { service: { asks: [licences(1)] }, blocked: { asks: [licences(8)] }, load: { asks: [licences(1)] } },
      "licences",
    ],
    [
      "the rest of a card",
      { agents: [{ cpus: 0.8, gpus: 1 }] },
      { service: { asks: [shares(0.125)] }, blocked: { asks: [gpus(1)] }, load: { asks: [shares(0.125)] } },
      "gpus",
      1,
    ],
    ["the room under a maximum", leaf({ maximum: { gpus: 8 } }, 2), one],
    ["the room under a user's limit", leaf({ userLimitFactor: 0.5 }, 2), one],
    ["a fair leaf", leaf({ order: "fair" }), { ...one, blocked: { ...one.blocked, user: "bo" } }],
    ["an agent that an ask is pinned to", leaf({}), { ...one, blocked: { asks: [pinned("agent0", gpus(8))] } }],
    ["the room for a master's gang", leaf({}), { ...one, blocked: { asks: [master(), gang(gpus(2, 4))] } }],
    ["an agent under backfill", { ...leaf({}), backfill: true }, one],
    [
      "an agent whose estimate is overrun",
      { ...leaf({}), backfill: true },
      { ...one, service: { asks: [estimated(HOUR)] } },
    ],
  ])("%s goes back to work", (_, site, jobs, name = "gpus", all = 8) => {
    const { cluster, job } = behindService(site, jobs);
    expect(cluster.measure(2 * DAY)(name) / all).toBeGreaterThan(0.9);
    expect(job.startedAt).toBeUndefined();
  });

  it("a new blocked gang every two hours costs no more than the first", () => {
    const { cluster } = behindService(leaf({}), one);
    for (let hour = 2; hour < 48; hour += 2) cluster.after(hour * HOUR, () => cluster.submit(one.blocked));
    expect(cluster.measure(2 * DAY)("gpus") / 8).toBeGreaterThan(0.9);
  });

  it("a blocked job that is withdrawn and submitted again every half hour does not keep the room for ever", () => {
    const blocked = { ...one.blocked, queue: "b" };
    const site = { queues: equalQueues("default", "b"), agents: machines(1) };
    const { cluster, job } = behindService(site, { ...one, blocked });
    const retry = (last) =>
      cluster.after(30 * MINUTE, () => {
        cluster.finish(last);
        retry(cluster.submit(blocked));
      });
    retry(job);
    expect(cluster.measure(2 * DAY)("gpus") / 8).toBeGreaterThan(0.8);
  });

  it("an estimate of a year keeps nothing from shorter estimates", () => {
    const [service, load] = [365 * DAY, 3 * HOUR].map((seconds) => ({ asks: [estimated(seconds)] }));
    const { cluster } = behindService({ ...leaf({}), backfill: true }, { ...one, service, load });
    expect(cluster.measure(2 * DAY)("gpus") / 8).toBeGreaterThan(0.9);
  });
});

describe("nothing is kept", () => {
  const site = (a) => ({ queues: { a, b: {} }, agents: [...machines(2), ...machines(1, { partition: "fast" })] });

  it.each([
    ["larger than any agent", {}, [gpus(9)]],
    ["of a resource that nobody has", {}, [gang({ resources: { gpus: 8, licences: 1 }, count: 2 })]],
    ["larger than its queue's maximum", { maximum: { gpus: 12 } }, [gang(gpus(8, 2))]],
    ["larger than its user's limit", { userLimitFactor: 1 }, [gang(gpus(8, 2))]],
    ["whose gangs fit only one by one", {}, [gang(gpus(8, 2)), gang(gpus(1, 2))]],
    ["whose master could run, but not its work", {}, [{ ...gpus(1), master: true }, gang(gpus(8, 2))]],
    ["pinned to an agent that is not there", {}, [pinned("gone", gang(gpus(8)))]],
    ["of another partition", {}, [{ ...gang(gpus(8, 2)), partition: "fast" }]],
  ])("for a job %s", (_, a, asks) => {
    const cluster = new Cluster(site(a));
    cluster.submit({ queue: "a", asks });
    keepBusy(cluster, seededDice(), { queue: "b", asks: [gpus(4)] });
    expect(cluster.measure(6 * HOUR)("gpus", { queue: "b" })).toBeCloseTo(16);
  });

  it.each([
    ["is withdrawn", (cluster, job) => cluster.finish(job), 16],
    ["loses an agent that it needs", (cluster) => cluster.removeAgent("agent1"), 8],
    ["needs an agent that is drained", (cluster) => cluster.drain("agent1"), 8],
  ])("from the moment that the holder %s", (_, change, held) => {
    const jobs = { service: { asks: [gpus(1)] }, blocked: { asks: [gang(gpus(8, 2))] }, load: { asks: [gpus(1)] } };
    const { cluster, job } = behindService({ agents: machines(2) }, jobs);
    cluster.run(10 * MINUTE);
    expect(cluster.held("gpus")).toBe(1);
    change(cluster, job);
    cluster.run(0);
    expect(cluster.held("gpus")).toBe(held);
  });

  it("beyond what the holder needs, in amounts and in resources", () => {
    const cluster = new Cluster({ agents: machines(1) });
    cluster.submit({ asks: [gpus(6)], seconds: 30 * MINUTE });
    const holder = cluster.submit({ asks: [gang({ resources: { cpus: 2, gpus: 2 }, count: 4 })] });
    cluster.submit({ asks: [gpus(1, 2), cpus(8, 8)] });
    cluster.run(MINUTE);
    expect([cluster.held("gpus"), cluster.held("cpus")]).toEqual([6, 56]);
    cluster.run(HOUR);
    expect(holder.startedAt).toBe(30 * MINUTE);
  });

  it("of the other cards, for a share that waits for one", () => {
    const cluster = new Cluster({ agents: machines(1, { gpus: 2 }) });
    cluster.submit({ asks: [shares(0.5)], seconds: 30 * MINUTE });
    cluster.submit({ asks: [shares(0.6)] });
    const holder = cluster.submit({ asks: [gang(shares(0.9))] });
    const small = cluster.submit({ asks: [shares(0.4)] });
    cluster.run(HOUR);
    expect([small.startedAt, holder.startedAt]).toEqual([0, 30 * MINUTE]);
  });

  it("of a shared partition that its own asks do not want", () => {
    const cluster = new Cluster({ ...site({}), sharedPartitions: ["fast"] });
    keepBusy(cluster, seededDice(), { queue: "b", asks: [gpus(4)] });
    expect(cluster.measure(6 * HOUR)("gpus")).toBeCloseTo(24);
  });
});

describe("backfill", () => {
  const timed = (ask, seconds, estimateSeconds = seconds) => ({ seconds, asks: [{ ...ask, estimateSeconds }] });

  it("lends held room to what ends in time, and to nothing else", () => {
    const cluster = new Cluster({ agents: machines(1), backfill: true });
    const specs = [timed(gpus(4), 5 * HOUR), timed(gpus(8), HOUR), timed(gpus(4), 6 * HOUR), timed(gpus(4), 4 * HOUR)];
    const jobs = specs.map((spec) => cluster.submit(spec));
    cluster.run(DAY);
    expect(jobs.map(({ startedAt }) => startedAt / HOUR)).toEqual([0, 5, 6, 0]);
  });

  it("delays the holder by no more than an overrun", () => {
    const cluster = new Cluster({ agents: machines(1), backfill: true });
    cluster.submit(timed(gpus(4), 90 * MINUTE, HOUR));
    const holder = cluster.submit(timed(gpus(8), HOUR));
    cluster.keepWaiting(2, () => timed(gpus(1), 25 * MINUTE));
    cluster.run(3 * HOUR);
    expect(holder.startedAt).toBe(90 * MINUTE);
  });

  it("never delays the first in line while estimates are right", () => {
    withDice(12, (dice) => {
      const cluster = new Cluster({ agents: [{ cpus: 16, mem: 64 }], backfill: true });
      const ask = (most) => ({ resources: { cpus: dice.between(1, most), mem: dice.between(1, 4 * most) } });
      for (let count = 0; count < 4; count++) cluster.submit(timed(ask(4), about(dice, 180)));
      cluster.run(0);
      const first = cluster.submit(timed(ask(16), HOUR));
      const running = [...cluster.books.running.values()];
      const wanted = { size: sizeOf(first.asks[0]), ask: first.asks[0], gpuIndices: [] };
      const fitsAt = (time) => fitOn(running[0].agent, [wanted, ...running.filter((each) => each.ask.seconds > time)]);
      const earliest = Math.min(...[0, ...running.map((each) => each.ask.seconds)].filter(fitsAt));
      cluster.keepWaiting(3, () => timed(ask(4), about(dice, 60)));
      cluster.run(earliest);
      expect(first.startedAt).toBe(earliest);
    });
  });
});

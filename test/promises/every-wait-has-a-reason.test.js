// After schedule(), `explain` names each ask that still waits, and no other.
import { describe, expect, it } from "vitest";
import { Cluster } from "../support/promises/cluster.js";
import { disturb, randomJob, randomSite, trickle } from "../support/promises/mixes.js";
import { withDice } from "../support/promises/seeds.js";
import { cpus, equalQueues, gang, gpus, machines, master, pinned, several } from "../support/promises/shapes.js";
import { shares } from "../support/promises/shapes.js";
import { HOUR, MINUTE } from "../support/promises/timeline.js";

/** Returns how many asks wait. */
function expectReasons({ scheduler, unfinished, now }) {
  for (const { id, waitingAsks } of unfinished) {
    const waiting = waitingAsks.map((ask) => ask.id);
    // A reason without an ask is one for all of them.
    const named = scheduler.explain(id).flatMap(({ askId }) => askId ?? waiting);
    expect(new Set(named), `${id} at second ${now}`).toEqual(new Set(waiting));
  }
  return unfinished.flatMap(({ waitingAsks }) => waitingAsks).length;
}

describe("an ask is named that waits", () => {
  const leaf = (options) => ({ queues: { default: options } });
  const fast = { agents: [...machines(1), ...machines(1, { partition: "fast" })], sharedPartitions: ["fast"] };
  const claiming = { queues: equalQueues("default", "b"), preemption: true, releaseSeconds: HOUR };

  it.each([
    ["for mem", { agents: [{ cpus: 8, mem: 8 }] }, [[{ resources: { mem: 6 }, count: 2 }]]],
    ["for a resource that nobody has", {}, [[{ resources: { licences: 1 } }]]],
    ["for a card, though the scraps add up", { agents: machines(1, { gpus: 2 }) }, [[shares(0.6, 3)]]],
    ["for any agent at all", { agents: [] }, [[gpus(1)]]],
    ["for a partition without agents", {}, [[{ ...gpus(1), partition: "fast" }]]],
    ["for the agent that it is pinned to", { agents: machines(2) }, [[pinned("agent0", gpus(8, 2))]]],
    ["at home and in a shared partition", fast, [[gpus(8, 3)]]],
    ["for its queue's maximum", leaf({ maximum: { gpus: 2 } }), [[gpus(1, 3)]]],
    ["for its user's limit", leaf({ userLimitFactor: 0.5 }), [[gpus(1, 5)]]],
    ["for maxActiveApplications", leaf({ maxActiveApplications: 1 }), [[gpus(1)], [gpus(1), cpus(1)]]],
    ["for maxMasterPercent", leaf({ maxMasterPercent: 10 }), several(2, () => [master(6), gpus(1)])],
    ["for other masters that have yet to ask", {}, several(2, () => [master(20)])],
    ["with its master, for room for the work", {}, [[gpus(4)], [master(), gang(gpus(8))]]],
    ["with another gang, though it would fit alone", {}, [[gpus(4)], [gang(gpus(1)), gang(gpus(4))]]],
    ["for room that is held", {}, [[gpus(4)], [gang(gpus(8))], [gpus(1)]]],
    ["for a maximum that is held", leaf({ maximum: { gpus: 4 } }), [[gpus(2)], [gang(gpus(4))], [gpus(1)]]],
    [
      "since its estimate is too long to backfill",
      { backfill: true },
      [4, 8, 1].map((size, index) => [{ ...gpus(size), estimateSeconds: (index + 1) * HOUR }]),
    ],
    [
      "for its victims, or for room that is claimed",
      claiming,
      [[gpus(1, 6)], { queue: "b", asks: [gpus(4)] }, [gpus(1)]],
    ],
  ])("%s", (_, site, jobs) => {
    const cluster = new Cluster({ agents: machines(1), ...site });
    cluster.onDecision = () => expectReasons(cluster);
    for (const job of jobs) {
      cluster.submit(Array.isArray(job) ? { asks: job } : job);
      cluster.run(MINUTE);
    }
    expect(cluster.unfinished.at(-1).waitingAsks).not.toEqual([]);
  });

  it("for a drained agent, until it is back", () => {
    const cluster = new Cluster({ agents: machines(1) });
    cluster.drain("agent0");
    cluster.submit({ asks: [gpus(1)] });
    cluster.run(MINUTE);
    expect(expectReasons(cluster)).toBe(1);
    cluster.activate("agent0");
    cluster.run(0);
    expect(expectReasons(cluster)).toBe(0);
  });
});

describe.each([{}, { backfill: true }, { preemption: true, releaseSeconds: 40 }])("random mixes, given %j", (more) => {
  function play(dice, onDecision) {
    const { site, leaves } = randomSite(dice);
    const cluster = new Cluster({ ...site, ...more });
    cluster.onDecision = () => onDecision(cluster);
    const jobs = several(25, () => randomJob(dice, leaves));
    trickle(cluster, dice, jobs);
    disturb(cluster, dice);
    cluster.run(6 * HOUR);
  }

  it("have a reason for each wait after each call", () => {
    let waits = 0;
    withDice(6, (dice) => play(dice, (cluster) => (waits += expectReasons(cluster))));
    expect(waits).toBeGreaterThan(200);
  });

  // The search for victims is greedy and takes what its own call placed first, so a second call may find other ones.
  it.skipIf(more.preemption)("leave nothing for a second call to decide", () => {
    withDice(6, (dice) =>
      play(dice, ({ scheduler, now }) => {
        const nothing = { placed: [], marked: [], unmarked: [], preempted: [] };
        expect(scheduler.schedule(), `at second ${now}`).toMatchObject(nothing);
      }),
    );
  });
});

// Every kill lets a named ask start, no victim could be spared, and where nothing changes preemption comes to rest.
// The cluster checks each mark and kill as it comes: see support/promises/marks.js.
import { describe, expect, it } from "vitest";
import { fitOn } from "../support/promises/books.js";
import { Cluster } from "../support/promises/cluster.js";
import { randomJob, randomSite, trickle } from "../support/promises/mixes.js";
import { withDice } from "../support/promises/seeds.js";
import { cpus, equalQueues, gang, gpus, machines, master, pinned } from "../support/promises/shapes.js";
import { several, shares } from "../support/promises/shapes.js";
import { DAY, HOUR, MINUTE } from "../support/promises/timeline.js";

const GRACE = 15;

/** Queue a runs the jobs, and then b submits the claimant. Returns once its victims are marked. */
function contested(site, jobs, claimant) {
  const cluster = new Cluster({ queues: equalQueues("a", "b"), agents: machines(2), preemption: true, ...site });
  for (const job of jobs) {
    cluster.submit({ queue: "a", ...job });
    cluster.run(MINUTE);
  }
  const job = cluster.submit({ queue: "b", ...claimant });
  cluster.run(0);
  return { cluster, job, marks: cluster.marks };
}

const victimsOf = (entries) => entries.map(({ victim }) => victim.id).sort((a, b) => a - b);
const jobsOf = (entries) => entries.map(({ victim }) => victim.job.id);

function expectAllUsed({ marks }, withinSeconds) {
  const vain = marks.kills.filter(({ at, usedAt }) => !(usedAt - at <= withinSeconds));
  expect(vain.map(({ victim, at, job, ask }) => `${victim.job.id} at ${at} for ${job.id} ${ask.id}`)).toEqual([]);
}

describe("the victims", () => {
  function killedFor(site, jobs, claimant) {
    const { cluster, job, marks } = contested(site, jobs, claimant);
    cluster.run(DAY);
    expect(marks.kills.every((kill) => kill.job === job)).toBe(true);
    expectAllUsed(cluster, 0);
    return jobsOf(marks.kills);
  }

  it("are one single for one GPU, and not a gang of 12", () => {
    const jobs = [{ asks: [gpus(1, 4)], priority: 5 }, { asks: [gang(gpus(1, 12))] }];
    expect(killedFor({}, jobs, { asks: [gpus(1)] })).toEqual(["job0"]);
  });

  it("are the gang alone, when it has to go anyway", () => {
    const jobs = [{ asks: [gang(gpus(1, 6))] }, { asks: [gpus(1, 2)] }];
    expect(killedFor({ agents: machines(1) }, jobs, { asks: [gpus(4)] })).toEqual(Array(6).fill("job0"));
  });

  it.each(["mem", "licences"])("hold the %s that is lacking", (name) => {
    const jobs = [{ asks: [{ resources: { cpus: 1, [name]: 30 }, count: 2 }] }, { asks: [cpus(4, 12)] }];
    const claimant = { asks: [{ resources: { cpus: 1, [name]: 20 } }] };
    expect(killedFor({ agents: machines(1, { [name]: 60 }) }, jobs, claimant)).toEqual(["job0"]);
  });

  it("are on one card, for a share", () => {
    const jobs = [{ asks: [shares(0.25, 8)] }];
    expect(killedFor({ agents: machines(1, { gpus: 2 }) }, jobs, { asks: [shares(0.5)] })).toHaveLength(2);
  });

  it("have the lowest priority, and are the newest of those", () => {
    const jobs = [1, 1, 5, 3].map((priority) => ({ priority, asks: [gpus(4)] }));
    expect(killedFor({}, jobs, { asks: [gpus(4)] })).toEqual(["job1"]);
  });

  it("are work before masters", () => {
    const jobs = several(2, () => ({ asks: [master(2), cpus(3, 2)] }));
    const { cluster, marks } = contested({ agents: [{ cpus: 16 }] }, jobs, { asks: [cpus(2)] });
    cluster.run(HOUR);
    expect(marks.kills.map(({ victim }) => victim.ask.id)).toEqual(["ask1"]);
  });

  it("are older ones, while the newest have yet to run their minimumRunSeconds", () => {
    const jobs = several(4, () => ({ asks: [gpus(4)] }));
    expect(killedFor({ preemption: { minimumRunSeconds: 150 } }, jobs, { asks: [gpus(4)] })).toEqual(["job1"]);
  });

  it.each([
    ["is beyond its guarantee", {}, [gang(gpus(1, 9))]],
    ["is beyond its user's limit", { userLimitFactor: 0.25 }, [gpus(4)]],
    ["also needs what nobody has", {}, [{ resources: { gpus: 1, licences: 1 } }]],
    ["is a master whose work can never run", {}, [{ ...gpus(1), master: true }, gpus(9)]],
  ])("are none for an ask that %s", (_, b, asks) => {
    const { cluster, marks } = contested({ queues: { a: {}, b } }, [{ asks: [gpus(1, 16)] }], { asks });
    cluster.run(DAY);
    expect(marks.made).toEqual([]);
  });

  it("are none for an ask that fits in the room that its own leaf holds", () => {
    const site = { queues: equalQueues("a", "b", "c"), agents: [{ cpus: 12 }] };
    const { cluster, marks } = contested(site, [{ asks: [cpus(1, 8)] }], { asks: [cpus(4)], seconds: MINUTE });
    cluster.submit({ queue: "b", asks: [gang(cpus(6))] });
    cluster.submit({ queue: "b", asks: [cpus(1)] });
    cluster.run(HOUR);
    expect(jobsOf(marks.kills)).toEqual([]);
  });

  it("were not placed by the call before, with nothing changed", () => {
    const jobs = [{ asks: [pinned("agent0", cpus(2)), pinned("agent1", cpus(6))] }];
    const site = { agents: several(2, () => ({ cpus: 8 })) };
    const { cluster, marks } = contested(site, jobs, { asks: [pinned("agent0", cpus(8))] });
    const late = cluster.submit({ queue: "a", asks: [cpus(6)] });
    cluster.run(HOUR);
    expect(jobsOf(marks.made)).not.toContain(late.id);
  });

  it("of random claimants could none of them be spared", () => {
    let kills = 0;
    withDice(60, (dice) => {
      const jobs = several(10, () => ({ ...randomJob(dice, ["a"], ["small", "large", "gang"]), seconds: Infinity }));
      const [ask] = randomJob(dice, ["b"], ["small", "large"]).asks;
      const site = { agents: randomSite(dice).site.agents, queues: { a: {}, b: { weight: 9 } } };
      const { cluster, job, marks } = contested(site, jobs, { asks: [gang(ask)] });
      const before = [...cluster.books.running.values()];
      cluster.run(GRACE);
      const victims = marks.kills.map(({ victim }) => victim);
      for (const victim of victims) {
        const spared = victims.filter((each) => each === victim || (victim.ask.gang && each.ask === victim.ask));
        const all = [...before.filter((each) => spared.includes(each) || !victims.includes(each)), ...job.containers];
        const fits = (agent) =>
          fitOn(
            agent,
            all.filter((each) => each.agent === agent),
          );
        expect([...cluster.agents.values()].every(fits), `${victim.job.id} could have stayed`).toBe(false);
      }
      kills += victims.length;
    });
    expect(kills).toBeGreaterThan(20);
  });
});

describe("during the grace period", () => {
  const full = [{ asks: [gpus(1, 8)] }, { asks: [gpus(1, 8)] }];
  const otherThan = ({ jobs }, { made }) => [...jobs.values()].find((job) => job !== made[0].victim.job);

  it.each([
    ["the claimant finishes", ({ cluster, job }) => cluster.finish(job), false],
    ["a new agent takes the claimant", ({ cluster }) => cluster.addAgent({ cpus: 64, gpus: 8 }), true],
    ["other containers end", ({ cluster, marks }) => cluster.finish(otherThan(cluster, marks)), true],
  ])("all marks are lifted when %s", (_, change, starts) => {
    const scene = contested({}, full, { asks: [gpus(4)] });
    const { cluster, job, marks } = scene;
    expect(marks.made).toHaveLength(4);
    cluster.run(GRACE - 1);
    change(scene);
    cluster.run(0);
    expect(victimsOf(marks.lifted)).toEqual(victimsOf(marks.made));
    expect(job.startedAt).toBe(starts ? cluster.now : undefined);
    cluster.run(HOUR);
    expect(marks.kills).toEqual([]);
  });

  it("the marks on an agent are lifted when it is drained", () => {
    const { cluster, marks } = contested({}, full, { asks: [gpus(4)] });
    const first = [...marks.made];
    cluster.drain(first[0].victim.agent.id);
    cluster.run(HOUR);
    expect(victimsOf(marks.lifted)).toEqual(victimsOf(first));
    expect(marks.kills).toHaveLength(4);
    expectAllUsed(cluster, 0);
  });

  it("nobody dies for a claimant whose sibling has come to take its place", () => {
    const site = { queues: { a: {}, b: { queues: equalQueues("x", "y") } }, agents: [{ cpus: 8 }] };
    const { cluster } = contested(site, [{ asks: [cpus(1, 8)] }], { queue: "b.y", asks: [cpus(4)] });
    cluster.run(5);
    cluster.submit({ queue: "b.x", asks: [cpus(1)] });
    cluster.run(HOUR);
    expectAllUsed(cluster, GRACE);
  });

  it("a victim is spared for each neighbour that ends", () => {
    const jobs = [{ asks: [gpus(1, 2)], seconds: 2 * MINUTE + 5 }, { asks: [gpus(1, 6)] }];
    const { cluster, marks } = contested({ agents: machines(1) }, jobs, { asks: [gpus(4)] });
    cluster.run(HOUR);
    expect([marks.made.length, marks.lifted.length, marks.kills.length]).toEqual([4, 2, 2]);
    expectAllUsed(cluster, 0);
  });

  it("a queue that falls back to its guarantee loses nothing", () => {
    const jobs = ["agent0", "agent1"].map((id) => ({ asks: [pinned(id, gpus(1, 8))] }));
    const { cluster, marks } = contested({}, jobs, { asks: [pinned("agent0", gpus(2))] });
    expect(jobsOf(marks.made)).toEqual(["job0", "job0"]);
    cluster.finish(cluster.jobs.get("job1"));
    cluster.run(HOUR);
    expect([marks.lifted.length, marks.kills.length]).toEqual([2, 0]);
  });
});

describe("victims that are released late", () => {
  it("are not joined by more", () => {
    const { cluster, marks } = contested({ releaseSeconds: 3 * HOUR }, [{ asks: [gpus(1, 16)] }], {
      asks: [gpus(2, 2)],
    });
    for (let hour = 0; hour < 4; hour++) cluster.run(HOUR);
    expect(marks.made).toHaveLength(4);
    expectAllUsed(cluster, 3 * HOUR);
  });

  it("serve the next claimant when theirs has finished", () => {
    const { cluster, job, marks } = contested({ releaseSeconds: HOUR }, [{ asks: [gpus(1, 16)] }], { asks: [gpus(4)] });
    cluster.run(MINUTE);
    cluster.finish(job);
    const next = cluster.submit({ queue: "b", asks: [gpus(4)] });
    cluster.run(HOUR);
    expect(marks.made).toHaveLength(4);
    expect(next.startedAt).toBe(job.submittedAt + GRACE + HOUR);
  });
});

describe("preemption comes to rest", () => {
  it.each([
    ["guarantees are not whole containers", equalQueues("a", "b", "c"), [gpus(3, 4), gpus(2, 8), gpus(1, 16)]],
    ["a gang's end leaves its queue below its guarantee", equalQueues("a", "b"), [gang(gpus(1, 12)), gpus(1, 16)]],
  ])("when %s", (_, queues, asks) => {
    const cluster = new Cluster({ queues, agents: machines(2), preemption: true });
    for (const [index, queue] of Object.keys(queues).entries()) {
      cluster.submit({ queue, asks: [asks[index]] });
      cluster.run(MINUTE);
    }
    const { length } = cluster.marks.made;
    for (let hour = 0; hour < 24; hour++) cluster.run(HOUR);
    expect(length).toBeGreaterThan(0);
    expect(cluster.marks.made).toHaveLength(length);
    expectAllUsed(cluster, 0);
  });

  it.each([0, 40])("among random endless jobs, with victims released after %i seconds", (releaseSeconds) => {
    withDice(15, (dice) => {
      const { site, leaves } = randomSite(dice);
      const cluster = new Cluster({ ...site, preemption: true, releaseSeconds });
      for (let count = 0; count < 12; count++) {
        cluster.submit({ ...randomJob(dice, leaves), seconds: Infinity });
        cluster.run(dice.pick([0, 5, MINUTE]));
      }
      cluster.run(10 * MINUTE);
      const { length } = cluster.marks.made;
      cluster.run(20 * MINUTE);
      expect(cluster.marks.made).toHaveLength(length);
      cluster.run(DAY);
      expect(cluster.marks.made).toHaveLength(length);
      expectAllUsed(cluster, GRACE + releaseSeconds);
    });
  });
});

function expectUsedInMixes(more) {
  let kills = 0;
  withDice(10, (dice) => {
    const { site, leaves } = randomSite(dice);
    const cluster = new Cluster({ ...site, ...more });
    const jobs = several(25, () => randomJob(dice, leaves));
    trickle(cluster, dice, jobs);
    cluster.run(7 * DAY);
    // A claim that counts on an earlier one's victims waits for those too.
    expectAllUsed(cluster, cluster.marks.graceSeconds + (more.releaseSeconds ?? 0));
    expect(cluster.marks.standing.size).toBe(0);
    kills += cluster.marks.kills.length;
  });
  expect(kills).toBeGreaterThan(10);
}

describe("in random mixes the named ask starts after each kill", () => {
  it("by default", () => expectUsedInMixes({ preemption: true }));

  it("with a long grace period and late releases", () => {
    const preemption = { graceSeconds: 5 * MINUTE, minimumRunSeconds: 10 * MINUTE };
    expectUsedInMixes({ preemption, releaseSeconds: MINUTE });
  });
});

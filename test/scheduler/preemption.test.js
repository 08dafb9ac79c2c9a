import { describe, expect, it } from "vitest";
import { alike, idsOf, ownersOf, placesOf, setUp } from "../support/scheduler-examples.js";

const NOTHING = { placed: [], marked: [], unmarked: [], preempted: [] };
const [a, b, c] = ["a", "b", "c"].map((queue) => ({ queue }));

/** Queue a fills 8 cpus with containers 1 to 8, and then queue b wants its half. */
function contested(preemption = true, queues = { a: {}, b: {} }) {
  const example = setUp({ queues, preemption, agents: { n1: "cpus:8" } });
  example.run("hog", "cpus:1", 8, a);
  example.submit("needy", "cpus:1", 9, b);
  return example;
}

const twoQueues = (agents, preemption = true) => setUp({ queues: { a: {}, b: {} }, preemption, agents });

describe("preemption", () => {
  it("marks the newest, preempts them after the grace, and gives their room away on release", () => {
    const { scheduleAt, releaseAll, served, used } = contested();
    const first = scheduleAt(0);
    expect([idsOf(first.marked), first.preempted, first.nextAt]).toEqual([[5, 6, 7, 8], [], 15_000]);
    expect(scheduleAt(14.999)).toMatchObject(NOTHING);
    const { preempted } = scheduleAt(15.999);
    expect(idsOf(preempted)).toEqual([5, 6, 7, 8]);
    expect(scheduleAt(99)).toEqual(NOTHING);
    expect(used("hog")).toBe(8);
    releaseAll(preempted);
    expect(served()).toBe("needy needy needy needy");
  });

  it("lifts its marks when the need has gone, and says so once", () => {
    const { scheduler, scheduleAt, submit } = contested();
    scheduleAt(0);
    scheduler.finish("needy");
    const { unmarked, ...rest } = scheduleAt(15);
    expect([idsOf(unmarked), rest]).toEqual([[5, 6, 7, 8], { placed: [], marked: [], preempted: [] }]);
    expect(scheduleAt(15)).toEqual(NOTHING);
    submit("again", "cpus:1", 1, b);
    expect(scheduleAt(16)).toMatchObject({ marked: [{ id: 8 }], preempted: [], nextAt: 31_000 });
  });

  it.each([
    [{ roundPercent: 25 }, [8, 7], [5, 6, 7, 8]],
    [{ reclaimPercent: 75 }, [8, 7, 6], [5, 6, 7, 8]],
    [{ tolerancePercent: 100 }, [], []],
  ])("with %o marks %o in a heartbeat, and %o in schedule", (preemption, byHeartbeat, bySchedule) => {
    expect(idsOf(contested(preemption).scheduler.heartbeat("n1").marked)).toEqual(byHeartbeat);
    expect(idsOf(contested(preemption).scheduleAt(0).marked)).toEqual(bySchedule);
  });

  it("names the ask that each victim makes room for", () => {
    const { scheduler, run, submit, scheduleAt } = twoQueues({ n1: "cpus:8" });
    run("hog", "cpus:1", 8, a);
    submit("first", "cpus:1", 1, { ...b, id: "one" });
    submit("second", "cpus:2", 1, { ...b, id: "two" });
    const [one, two] = [
      { applicationId: "first", askId: "one" },
      { applicationId: "second", askId: "two" },
    ];
    const victims = [
      { id: 6, for: two },
      { id: 7, for: two },
      { id: 8, for: one },
    ];
    expect(scheduleAt(0).marked).toMatchObject(victims);
    expect(scheduleAt(15).preempted).toMatchObject(victims);
    expect(idsOf(scheduler.containers().filter(({ preempted }) => preempted))).toEqual([6, 7, 8]);
  });

  it("lifts the mark of a victim that another ending has made needless", () => {
    const { scheduler, run, scheduleAt } = twoQueues({ n1: "cpus:4" });
    run("hog", "cpus:1", 4, a);
    run("needy", "cpus:2", 1, b);
    scheduler.release(1);
    const { unmarked, preempted } = scheduleAt(15);
    expect([idsOf(unmarked), idsOf(preempted)]).toEqual([[3], [4]]);
  });

  it("lifts its marks when the ask starts elsewhere", () => {
    const { scheduler, run, scheduleAt } = twoQueues({ n1: "cpus:4" });
    run("hog", "cpus:1", 4, a);
    run("needy", "cpus:2", 1, b);
    scheduler.addAgent({ id: "n2", resources: "cpus:2" });
    const { placed, unmarked, nextAt } = scheduleAt(1);
    expect([placesOf(placed), idsOf(unmarked), nextAt]).toEqual(["n2", [3, 4], undefined]);
  });

  it("marks again for a new ask, and the victim keeps the grace that it had", () => {
    const { scheduler, submit, scheduleAt } = contested();
    scheduleAt(0);
    scheduler.finish("needy");
    submit("again", "cpus:1", 1, b);
    const { marked, unmarked, nextAt } = scheduleAt(5);
    expect(marked).toMatchObject([{ id: 8, for: { applicationId: "again", askId: "default" } }]);
    expect([idsOf(unmarked), nextAt]).toEqual([[5, 6, 7], 15_000]);
  });

  it("names no ask in a heartbeat", () => {
    const { marked } = contested().scheduler.heartbeat("n1");
    expect(marked.map((victim) => "for" in victim)).toEqual([false, false, false, false]);
  });

  it("only marks with observeOnly", () => {
    const { scheduleAt } = contested({ observeOnly: true });
    expect(scheduleAt(0)).toEqual({ ...NOTHING, marked: Array(4).fill(expect.anything()) });
    expect(scheduleAt(999)).toEqual(NOTHING);
  });

  it("waits for the minimum run time, and says until when", () => {
    const { scheduleAt } = contested({ minimumRunSeconds: 60 });
    expect(scheduleAt(1)).toEqual({ ...NOTHING, nextAt: 60_000 });
    expect(scheduleAt(60).marked).toHaveLength(4);
  });

  it("leaves a queue alone that is not preemptable", () => {
    expect(contested(true, { a: { preemptable: false }, b: {} }).scheduleAt(0)).toEqual(NOTHING);
  });

  it("takes a master last", () => {
    const { run, submit, scheduleAt } = twoQueues({ n1: "cpus:4" });
    run("workers", "cpus:1", 3, a);
    run("boss", "cpus:1", 1, { ...a, master: true });
    submit("needy", "cpus:1", 2, b);
    expect(ownersOf(scheduleAt(0).marked)).toBe("workers workers");
  });

  it("gives a nextAt that a clock with another origin reaches, though sums are rounded", () => {
    const { scheduler, scheduleAt } = contested({ intervalSeconds: 0 });
    scheduleAt(0.0003);
    for (let step = 1; step <= 40; step++) {
      const clock = { nowMs: step * 1234.567 };
      const restored = setUp({ restore: scheduler.snapshot(), clock: () => clock.nowMs }).scheduler;
      clock.nowMs = restored.schedule().nextAt;
      expect(restored.schedule().preempted).toHaveLength(4);
    }
  });
});

describe("victims must make an ask fit", () => {
  it("so they come from one agent, and no more than it needs", () => {
    const { run, submit, scheduleAt } = twoQueues(alike(2, "cpus:4"));
    run("hog", "cpus:1", 8, a);
    submit("needy", "cpus:3", 1, b);
    expect(placesOf(scheduleAt(0).marked)).toBe("n2 n2 n2");
  });

  it.each([
    ["is larger than any agent", "cpus:3", 1, {}],
    ["would pass its guarantee", "cpus:2", 3, { gang: true }],
    ["meets no agent's attributes", "cpus:1", 1, { constraints: [[{ attribute: "rack", exists: true }]] }],
    [
      "is a gang that its preference cuts short",
      "cpus:1",
      2,
      { gang: true, prefer: { agents: { n1: 1 } }, relaxLocality: false },
    ],
  ])("so there are none if it %s", (_, resources, count, rest) => {
    const { run, submit, scheduleAt } = twoQueues(alike(4, "cpus:2"));
    run("hog", "cpus:1", 8, a);
    submit("needy", resources, count, { ...b, ...rest });
    expect(scheduleAt(0)).toEqual(NOTHING);
  });

  it("so shares come off one GPU", () => {
    const { run, submit, scheduleAt } = twoQueues({ n1: "gpus:2" });
    run("hog", undefined, 4, { ...a, gpuShare: 0.5 });
    submit("needy", "gpus:1", 1, b);
    expect(scheduleAt(0).marked.map(({ gpuIndices }) => gpuIndices)).toEqual([[1], [1]]);
  });

  it.each([
    ["a master", { master: true }],
    ["a higher priority", { priority: 9 }],
  ])("so the GPU that is cleared is not that of %s, if another will do", (_, dear) => {
    const { run, submit, scheduleAt } = twoQueues({ n1: "gpus:2" });
    run("dear", undefined, 1, { ...a, ...dear, gpuShare: 0.9 });
    run("cheap", undefined, 1, { ...a, gpuShare: 0.9 });
    submit("needy", "gpus:1", 1, b);
    expect(ownersOf(scheduleAt(0).marked)).toBe("cheap");
  });

  it("so their room is not given back to them while others are still being killed", () => {
    const { scheduler, run, submit, scheduleAt, served, codes } = twoQueues({ n1: "cpus:4" }, { graceSeconds: 0 });
    run("hog", "cpus:1", 99, a);
    submit("needy", "cpus:2", 1, b);
    expect(idsOf(scheduleAt(0).preempted)).toEqual([3, 4]);
    scheduler.release(3);
    expect(scheduleAt(5)).toEqual(NOTHING);
    expect(codes("hog")).toEqual(["PROMISED_TO_OTHERS"]);
    scheduler.release(4);
    expect(served()).toBe("needy");
  });

  it("so their room is not held for another queue's gang, for which no way can be made", () => {
    const queues = { a: {}, b: { weight: 2 }, c: {}, d: { weight: 0, preemptable: false } };
    const { run, submit, scheduleAt, releaseAll, served } = setUp({
      queues,
      placement: "spread",
      preemption: { graceSeconds: 0 },
      agents: alike(2, "cpus:4"),
    });
    run("fixed", "cpus:1", 2, { queue: "d" });
    run("hog", "cpus:1", 6, a);
    run("gang", "cpus:4", 1, { ...b, gang: true });
    submit("needy", "cpus:1", 1, c);
    releaseAll(scheduleAt(1).preempted);
    expect(served()).toBe("needy");
  });
});

describe("room that is cleared for a gang", () => {
  it("is not taken by a later ask, even one within its guarantee", () => {
    const queues = { a: {}, b: { weight: 4 }, c: {} };
    const { scheduler, run, scheduleAt } = setUp({ queues, preemption: { graceSeconds: 0 }, agents: { n1: "cpus:6" } });
    run("hog", "cpus:1", 6, a);
    run("gang", "cpus:2", 2, { ...b, gang: true });
    scheduler.release(6);
    expect(run("later", "cpus:1", 1, c)).toEqual([]);
    for (const id of [3, 4, 5]) scheduler.release(id);
    expect(ownersOf(scheduleAt(1).placed)).toBe("gang gang");
  });
});

describe("a gang that is a victim", () => {
  it("goes whole, also from agents that nobody needs", () => {
    const { run, submit, scheduleAt } = twoQueues(alike(4, "cpus:1"));
    run("gang", "cpus:1", 4, { ...a, gang: true });
    submit("needy", "cpus:1", 1, b);
    expect(idsOf(scheduleAt(0).marked)).toEqual([1, 2, 3, 4]);
  });

  it.each([
    ["is as young as its latest container", { minimumRunSeconds: 20, graceSeconds: 0 }, 30],
    ["goes when its latest warning has run out", {}, 25],
  ])("%s", (_, preemption, seconds) => {
    const { scheduler, run, scheduleAt } = twoQueues({ n1: "cpus:8" }, preemption);
    run("gang", "cpus:3", 2, { ...a, gang: true });
    run("needy", "cpus:4", 1, b);
    scheduleAt(10);
    scheduler.adopt({ applicationId: "gang", agentId: "n1", resources: "cpus:1" });
    scheduleAt(11);
    expect(scheduleAt(seconds - 9).preempted).toEqual([]);
    expect(idsOf(scheduleAt(seconds + 6).preempted)).toEqual([1, 2, 3]);
  });
});

describe("among several queues", () => {
  it("the burden is spread over those beyond their guarantees", () => {
    const { submit, scheduler, scheduleAt } = setUp({
      queues: { a: {}, b: {}, c: {} },
      preemption: true,
      agents: { n1: "cpus:12" },
    });
    for (const queue of ["a", "b"]) submit(queue, "cpus:1", 6, { queue });
    scheduler.schedule();
    submit("needy", "cpus:1", 9, c);
    expect(ownersOf(scheduleAt(0).marked)).toBe("a b a b");
  });

  it("a leaf takes from its sibling, and not from a subtree that is within its guarantee", () => {
    const queues = { p: { queues: { a: {}, b: {} } }, q: { queues: { c: {}, d: {} } } };
    const { run, submit, scheduleAt } = setUp({ queues, preemption: true, agents: { n1: "cpus:8" } });
    run("sibling", "cpus:1", 4, a);
    run("cousin", "cpus:1", 4, c);
    submit("needy", "cpus:1", 9, b);
    expect(ownersOf(scheduleAt(0).marked)).toBe("sibling sibling");
  });

  it("room is made under a parent's maximum, though agents are idle", () => {
    const queues = { p: { maximum: 50, queues: { a: {}, b: {} } }, c: {} };
    const { run, submit, scheduleAt, releaseAll, served } = setUp({
      queues,
      preemption: { graceSeconds: 0 },
      agents: alike(8, "cpus:1"),
    });
    run("hog", "cpus:1", 9, a);
    submit("needy", "cpus:1", 9, b);
    releaseAll(scheduleAt(0).preempted);
    expect(served()).toBe("needy needy");
  });

  it("a queue that is over in one resource keeps the containers that use none of it", () => {
    const { run, submit, scheduleAt } = twoQueues({ ...alike(2, "cpus:2"), n3: "gpus:2" });
    run("gpus", "gpus:1", 2, a);
    run("cpus", "cpus:1", 2, { ...a, prefer: { agents: { n1: 1, n2: 1 } } });
    submit("needy", "cpus:2", 1, b);
    expect(scheduleAt(0)).toEqual(NOTHING);
  });

  it("a guarantee of GPUs alone protects no container without one", () => {
    const queues = { a: { capacity: { gpus: 2 } }, b: { capacity: { cpus: 4 } } };
    const { run, submit, scheduleAt } = setUp({ queues, preemption: true, agents: { n1: "cpus:4;gpus:2" } });
    run("gpus", "cpus:1;gpus:1", 1, a);
    run("cpus", "cpus:1", 3, a);
    submit("needy", "cpus:1", 4, b);
    expect(ownersOf(scheduleAt(0).marked)).toBe("cpus cpus cpus");
  });
});

describe("a claim on an agent that moves to another rack", () => {
  it("ends, if its ask insists on the old one", () => {
    const agents = { n1: { resources: "cpus:4", attributes: { rack: "old" } } };
    const { scheduler, run } = setUp({ queues: { a: {}, b: {} }, preemption: true, agents });
    run("hog", "cpus:1", 4, { queue: "a" });
    run("needy", "cpus:1", 1, { queue: "b", prefer: { racks: { old: 1 } }, relaxLocality: false });
    scheduler.updateAgent("n1", { attributes: { rack: "new" } });
    expect(idsOf(scheduler.schedule().unmarked)).toEqual([4]);
  });
});

it("an ask that leaves a gang with a claim is still placed", () => {
  const { scheduler, run } = twoQueues({ n1: "cpus:4" }, { graceSeconds: 0 });
  run("hog", "cpus:1", 4, b);
  const [first, second] = ["first", "second"].map((id) => ({ id, resources: "cpus:1", count: 1, gang: true }));
  scheduler.submit({ id: "needy", ...a, user: "ada", asks: [first, second] });
  scheduler.schedule();
  scheduler.ask("needy", [{ ...second, gang: false }]);
  scheduler.finish("hog");
  expect(scheduler.schedule().placed.map(({ askId }) => askId)).toEqual(["first", "second"]);
});

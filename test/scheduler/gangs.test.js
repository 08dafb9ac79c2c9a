import { describe, expect, it } from "vitest";
import { alike, idsOf, ownersOf, setUp } from "../support/scheduler-examples.js";

const gang = { gang: true };

/** Ends the oldest small container, again and again. Returns how many had ended when the gang started. */
function turnsUntilGangStarts({ scheduler, clock }, secondsPerTurn = 0) {
  for (let turn = 1; turn <= 100; turn++) {
    clock.nowMs += secondsPerTurn * 1000;
    scheduler.release(scheduler.containers().find(({ applicationId }) => applicationId === "small").id);
    if (ownersOf(scheduler.schedule().placed).includes("gang")) return turn;
  }
  return Infinity;
}

describe("a gang", () => {
  it("is placed whole or not at all", () => {
    const { scheduler, run, served, used } = setUp({ agents: alike(2, "cpus:2") });
    expect(run("gang", "cpus:1", 5, gang)).toEqual([]);
    expect(used("gang")).toBe(0);
    scheduler.addAgent({ id: "n3", resources: "cpus:1" });
    expect(served()).toBe("gang gang gang gang gang");
  });

  it("does not deadlock with another, in another queue", () => {
    const { scheduler, submit, served } = setUp({ queues: { a: {}, b: {} }, agents: alike(4, "cpus:1") });
    for (const queue of ["a", "b"]) submit(queue, "cpus:1", 3, { queue, ...gang });
    expect(served()).toBe("a a a");
    scheduler.finish("a");
    expect(served()).toBe("b b b");
  });

  it("keeps nobody waiting if it can never fit", () => {
    const { submit, served } = setUp({ agents: alike(2, "cpus:1") });
    submit("gang", "cpus:1", 3, gang);
    submit("small", "cpus:1", 2);
    expect(served()).toBe("small small");
  });

  it("keeps the rest of its containers when an agent is lost", () => {
    const { scheduler, run } = setUp({ agents: alike(2, "cpus:1") });
    run("gang", "cpus:1", 2, gang);
    expect(scheduler.removeAgent("n1")).toEqual({ rescinded: [], lost: [1] });
    expect(idsOf(scheduler.containers())).toEqual([2]);
  });
});

describe("under a frozen clock, endless small asks do not starve a gang", () => {
  it.each([
    ["in their own leaf", { a: { order: "fair" } }, "a", 4],
    ["in another queue", { a: { weight: 9 }, b: {} }, "b", 4],
    ["under their leaf's maximum", { a: { maximum: { cpus: 4 }, order: "fair" } }, "a", 4],
    ["under their parent's maximum", { p: { maximum: { cpus: 4 }, queues: { a: {}, b: {} } } }, "b", 4],
    ["under their user's limit", { a: { userLimitFactor: 0.5, order: "fair" } }, "a", 4],
  ])("%s", (_, queues, queue, turns) => {
    const example = setUp({ queues, agents: alike(4, "cpus:2"), placement: "best-fit" });
    example.run("small", "cpus:1", 1000, { queue: "a" });
    example.submit("gang", "cpus:2", 2, { queue, ...gang });
    expect(turnsUntilGangStarts(example)).toBe(turns);
  });

  it("when an earlier ask of its leaf insists on an agent that is not there", () => {
    const example = setUp({ queues: { a: {}, b: {} }, agents: alike(4, "cpus:2"), placement: "best-fit" });
    example.run("small", "cpus:1", 1000, { queue: "a" });
    example.submit("picky", "cpus:1", 1, { queue: "b", prefer: { agents: { gone: 1 } }, relaxLocality: false });
    example.submit("gang", "cpus:2", 2, { queue: "b", ...gang });
    expect(turnsUntilGangStarts(example)).toBe(4);
  });
});

it("a hold that waits for something endless is lifted, and the next one goes to other agents", () => {
  const example = setUp({ queues: { a: {}, b: {} }, agents: alike(3, "cpus:4") });
  example.run("endless", "cpus:1", 1, { queue: "a" });
  example.run("small", "cpus:1", 1000, { queue: "a" });
  example.submit("gang", "cpus:4", 2, { queue: "b", ...gang });
  // n1 and n2 are held from the first minute to the 61st. Then n2 is empty, and three containers are left on n3.
  expect(turnsUntilGangStarts(example, 60)).toBe(64);
});

describe("an ask that is no gang", () => {
  it("has room kept for it after holdAfterSeconds", () => {
    const { scheduler, run, submit, scheduleAt } = setUp({
      queues: { a: {}, b: {} },
      agents: { n1: "cpus:2" },
      holdAfterSeconds: 60,
    });
    run("small", "cpus:1", 100, { queue: "a" });
    submit("large", "cpus:2", 1, { queue: "b" });
    const afterRelease = (id, seconds) => scheduler.release(id) && ownersOf(scheduleAt(seconds).placed);
    expect([afterRelease(1, 59), afterRelease(2, 60), afterRelease(3, 61)]).toEqual(["small", "", "large"]);
  });
});

describe("a holder beyond its guarantee", () => {
  it("binds its own leaf with preemption on", () => {
    const example = setUp({ agents: { n1: "cpus:8" }, preemption: true });
    example.run("small", "cpus:1", 1000);
    example.submit("gang", "cpus:1", 4, { priority: 1, ...gang });
    expect(turnsUntilGangStarts(example)).toBe(4);
  });

  it("gives up what it holds holdLimitSeconds after it first kept another out", () => {
    const queues = { dev: { weight: 1 }, prod: { weight: 9 } };
    const { run, submit, scheduleAt } = setUp({ queues, agents: { n1: "cpus:10" } });
    run("endless", "cpus:1", 1, { queue: "prod" });
    run("gang", "cpus:1", 10, { queue: "dev", ...gang });
    submit("more", "cpus:1", 20, { queue: "prod" });
    expect(scheduleAt(10)).toMatchObject({ placed: [], nextAt: 3_610_000 });
    expect(scheduleAt(3609).placed).toEqual([]);
    expect(scheduleAt(3610).placed).toHaveLength(9);
  });
});

describe("applications with a master and a gang", () => {
  function start(leaf) {
    const example = setUp({ agents: { n1: "cpus:8" }, queues: { a: leaf } });
    for (const id of ["one", "two", "three"]) {
      example.scheduler.submit({ id, queue: "a", asks: [{ id: "master", resources: "cpus:2", master: true }] });
    }
    example.scheduler.schedule();
    example.scheduler.ask("one", [{ resources: "cpus:1", count: 4, ...gang }]);
    return example;
  }

  it("are told when masters alone leave too little room", () => {
    const { served, reasons } = start({ maxMasterPercent: 75 });
    expect(served()).toBe("");
    expect(reasons("one")).toContain(
      'MASTERS_IN_THE_WAY: ask "default" is a gang of 4, and masters alone leave room for 2 until one of them finishes',
    );
  });

  it.each([{}, { maxMasterPercent: 50 }])("run with %o, since masters get only half", (leaf) => {
    expect(start(leaf).served()).toBe("one one one one");
  });
});

describe("a holder with a master", () => {
  it("starts as soon as it fits in any way, though its master's spot is in its work's way", () => {
    const { scheduler, run, served } = setUp({ agents: { n1: "cpus:32;gpus:8", n2: "cpus:32;gpus:4" } });
    const on = (agentId) => ({ prefer: { agents: { [agentId]: 1 } }, relaxLocality: false });
    run("stays", "cpus:10;gpus:2", 1, on("n1"));
    run("ends", "cpus:5;gpus:2", 1, on("n1"));
    run("other", "cpus:4;gpus:1", 1, on("n2"));
    const work = { id: "work", resources: "cpus:7;gpus:2", count: 4, gang: true };
    scheduler.submit({ id: "job", asks: [{ id: "boss", resources: "cpus:2", master: true }, work] });
    run("overtaker", "cpus:1");
    scheduler.finish("overtaker");
    scheduler.finish("ends");
    expect(served()).toBe("job job job job job");
  });
});

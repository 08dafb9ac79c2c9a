import { createSchedulerSync } from "fairlot";
import { describe, expect, it } from "vitest";
import { withCode } from "../support/examples.js";
import { setUp } from "../support/scheduler-examples.js";
import { stateOf } from "../support/scheduler-scripts/state.js";

const agents = { n1: "cpus:12" };

describe("setQueue and removeQueue", () => {
  it("add, replace and remove a queue, which inherits from its parent", () => {
    const { scheduler, submit, sizes } = setUp({ agents, queues: { a: { defaultPriority: 7 } } });
    scheduler.setQueue("b", { weight: 2 });
    scheduler.setQueue("root.a.x");
    submit("app", "cpus:1", 1, { queue: "x" });
    expect(scheduler.application("app").priority).toBe(7);
    expect(sizes("guarantee")).toEqual({ a: "cpus:4", "a.x": "cpus:4", b: "cpus:8" });
    scheduler.setQueue(["b"], { queues: { y: {} } });
    expect(sizes("guarantee")).toMatchObject({ b: "cpus:6", "b.y": "cpus:6" });
    scheduler.removeQueue("b");
    expect(scheduler.settings().queues).toEqual({ a: { defaultPriority: 7, queues: { x: {} } } });
  });

  it.each([
    [["setQueue", "a.x.below", {}], "QUEUE_BUSY", '"root.a.x"'],
    [["setQueue", "a", {}], "QUEUE_BUSY", '"root.a.x"'],
    [["removeQueue", "a"], "INVALID_QUEUE", "the last queue"],
    [["removeQueue", "a.y"], "INVALID_QUEUE", "add up to 60%"],
    [["setQueue", "a.z", { capacity: 10 }], "INVALID_QUEUE", "add up to 110%"],
    [["setQueue", "a.z", { weight: 1 }], "INVALID_QUEUE", "both weight and capacity"],
    [["setQueue", "a.z", { partitions: { gpu: { capacity: { gpus: "1%" } } } }], "INVALID_QUEUE", "101% in gpus"],
    [["setQueue", "b.z", {}], "UNKNOWN_QUEUE", '"root.b"'],
    [["removeQueue", "y"], "UNKNOWN_QUEUE", '"root.y"'],
    [["setQueue", "root", {}], "INVALID_QUEUE", "use configure"],
    [["setQueue", "a..z", {}], "INVALID_QUEUE", "empty name"],
    [["setQueue", "b", { wieght: 1 }], "INVALID_ARGUMENT", "wieght"],
    [["setQueue", Array(257).fill("a"), {}], "LIMIT_EXCEEDED", "256 deep"],
  ])("refuse %j, and change nothing", ([method, ...args], code, words) => {
    const { scheduler, run } = setUp({
      agents,
      queues: { a: { queues: { x: { capacity: 60 }, y: { capacity: 40 } } } },
    });
    run("app", "cpus:1", 1, { queue: "x" });
    const before = stateOf(scheduler);
    expect(() => scheduler[method](...args)).toThrow(
      expect.objectContaining({ code, message: expect.stringContaining(words) }),
    );
    expect({ ...stateOf(scheduler), askOf: before.askOf }).toEqual(before);
  });
});

describe("settings", () => {
  it("gives options that make the same scheduler, in a copy", () => {
    const { scheduler } = setUp({ agents, backfill: true, queues: { b: { maximum: "cpus:4" } } });
    for (const name of ["a", "10", "9"]) scheduler.setQueue(name, { maximum: "cpus:4" });
    const twin = setUp({ agents, ...scheduler.settings() }).scheduler;
    expect(twin.queueTree()).toEqual(scheduler.queueTree());
    expect(twin.settings()).toEqual(scheduler.settings());
    scheduler.settings().queues.a.weight = 5;
    expect(scheduler.settings()).toMatchObject({ backfill: true, maxApplications: Infinity });
    expect(scheduler.settings().queues.a).toEqual({ maximum: { cpus: 4 } });
  });

  it("follows thousands of edits, and a fork's are its own", () => {
    const scheduler = createSchedulerSync({ queues: { top: {} } });
    for (let i = 0; i < 5000; i++) scheduler.setQueue(["top", `q${i % 100}`], { weight: i });
    const fork = scheduler.fork();
    fork.removeQueue("top.q0");
    expect(scheduler.settings().queues.top.queues.q0).toEqual({ weight: 4900 });
    expect(Object.keys(fork.settings().queues.top.queues)).toHaveLength(99);
  });
});

describe("updateApplication", () => {
  const queues = { a: {}, b: {} };

  it("moves containers, and leaves what is not stated", () => {
    const { scheduler, run, sizes } = setUp({ agents, queues });
    run("app", "cpus:2", 3, { queue: "a", user: "ada", priority: 4 });
    scheduler.updateApplication("app", { queue: "b" });
    expect(sizes("used")).toEqual({ a: "", b: "cpus:6" });
    expect(scheduler.application("app")).toMatchObject({ queue: "root.b", user: "ada", priority: 4 });
  });

  it("keeps the application's place by submission, within its priority", () => {
    const { scheduler, submit, served } = setUp({ agents, queues });
    for (const [id, queue] of Object.entries({ first: "b", second: "a", third: "b", fourth: "b" }))
      submit(id, "cpus:1", 1, { queue });
    scheduler.updateApplication("second", { queue: "b" });
    scheduler.updateApplication("fourth", { priority: 1 });
    expect(served()).toBe("fourth first second third");
  });

  it("moves a hold", () => {
    const { scheduler, run, submit, served, codes } = setUp({ agents, queues });
    run("running", "cpus:8", 1, { queue: "a" });
    submit("gang", "cpus:6", 2, { queue: "a", gang: true });
    run("small", "cpus:1", 1, { queue: "a" });
    scheduler.updateApplication("gang", { queue: "b" });
    expect(codes("gang")).toContain("HOLDING");
    expect(served()).toBe("");
  });

  it("kills nobody for a claim that has moved into its victim's leaf", () => {
    const { scheduler, run, submit, scheduleAt } = setUp({ agents, queues, preemption: true });
    run("hog", "cpus:6", 2, { queue: "a" });
    submit("late", "cpus:6", 1, { queue: "b" });
    expect(scheduleAt(0).marked).toHaveLength(1);
    scheduler.updateApplication("late", { queue: "a" });
    expect(scheduleAt(15)).toMatchObject({ preempted: [], unmarked: [{ applicationId: "hog" }] });
  });

  it("admits anew one that holds nothing, and lets the next into the leaf that it left", () => {
    const { scheduler, submit } = setUp({
      queues: { a: { maxActiveApplications: 1 }, b: { maxActiveApplications: 1 } },
    });
    for (const [id, queue] of Object.entries({ mover: "a", next: "a", there: "b" })) submit(id, "cpus:1", 1, { queue });
    scheduler.updateApplication("mover", { queue: "b" });
    expect(["mover", "next"].map((id) => scheduler.application(id).state)).toEqual(["pending", "active"]);
  });

  it.each([
    [{ stopped: true }, "QUEUE_STOPPED"],
    [{ maxApplications: 0 }, "LIMIT_EXCEEDED"],
    [{ maximumAllocation: "cpus:1" }, "INVALID_RESOURCES"],
    [{ accessiblePartitions: [] }, "INVALID_QUEUE"],
    [{ queues: { c: {} } }, "INVALID_QUEUE"],
  ])("is refused by a queue with %j, with its priority too", (b, code) => {
    const { scheduler, submit } = setUp({ agents, queues: { a: {}, b } });
    submit("app", "cpus:2", 1, { queue: "a", partition: "gpu" });
    expect(() => scheduler.updateApplication("app", { queue: "b", priority: 3 })).toThrow(withCode(code));
    expect(scheduler.application("app")).toMatchObject({ queue: "root.a", priority: 0 });
  });
});

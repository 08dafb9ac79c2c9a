import { describe, expect, it } from "vitest";
import { withCode } from "../support/examples.js";
import { idsOf, ownersOf, placesOf, setUp } from "../support/scheduler-examples.js";

const agents = { n1: "cpus:8;gpus:2" };

describe("ask", () => {
  it("replaces the count, or adds to it, and leaves other asks alone", () => {
    const { scheduler, submit } = setUp();
    submit("app", "cpus:1", 5);
    scheduler.ask("app", [{ id: "b", resources: "cpus:1", count: 7 }]);
    scheduler.ask("app", [{ resources: "cpus:1", count: 2 }]);
    scheduler.ask("app", [{ resources: "cpus:1", count: 1 }], { add: true });
    expect(scheduler.application("app").asks).toMatchObject([
      { id: "default", pending: 3 },
      { id: "b", pending: 7 },
    ]);
  });
});

describe("release and finish", () => {
  it("free containers once, whose ids are never used again", () => {
    const { scheduler, run } = setUp({ agents });
    run("app", "cpus:1", 3);
    expect([scheduler.release(2), scheduler.release(2), scheduler.release(99)]).toEqual([true, false, false]);
    expect(scheduler.finish("app")).toEqual({ rescinded: [], lost: [1, 3] });
    expect(idsOf(run("app", "cpus:8"))).toEqual([4]);
  });
});

describe("configure", () => {
  it("keeps containers beyond a new maximum, and the options that it is not given", () => {
    const { scheduler, run, served, used } = setUp({ agents, minimumAllocation: { cpus: 2 } });
    run("app", "cpus:1", 9);
    scheduler.configure({ queues: { default: { maximum: 50 }, added: {} } });
    scheduler.release(1);
    expect([served(), used("app")]).toEqual(["", 6]);
    expect(`${run("new", "cpus:1", 1, { queue: "added" })[0].resources}`).toBe("cpus:2");
  });

  it("removes a queue only once it has drained, and applies nothing of a refused call", () => {
    const { scheduler, run, submit, sizes } = setUp({ agents, queues: { a: {}, b: {} } });
    submit("app", "cpus:1", 1, { queue: "a" });
    for (const queues of [{ b: {} }, { a: { queues: { inner: {} } } }]) {
      expect(() => scheduler.configure({ queues, maximumAllocation: "cpus:1" })).toThrow(withCode("QUEUE_BUSY"));
    }
    scheduler.configure({ queues: { a: { stopped: true }, b: {} } });
    expect(ownersOf(run("other", "cpus:2", 1, { queue: "b" }))).toBe("app other");
    scheduler.finish("app");
    scheduler.configure({ queues: { b: {} } });
    expect(sizes("used")).toEqual({ b: "cpus:2" });
  });
});

describe("adopt", () => {
  it("takes up another scheduler's containers with their ids and GPUs, beyond any limit", () => {
    const before = setUp({ agents });
    before.run("app", "cpus:2", 3, { gpuShare: 0.5 });
    before.scheduler.release(1);
    const { scheduler, submit, run } = setUp({ agents, queues: { a: { maximum: 10 }, b: {} } });
    submit("app", "cpus:2", 0, { queue: "a" });
    for (const container of before.scheduler.containers()) scheduler.adopt(container);
    expect(JSON.stringify(scheduler.containers())).toBe(JSON.stringify(before.scheduler.containers()));
    expect(run("new", undefined, 3, { queue: "b", gpuShare: 0.5 })).toMatchObject([
      { id: 4, gpuIndices: [0] },
      { id: 5, gpuIndices: [1] },
    ]);
  });

  it("activates a pending application, since it evidently runs", () => {
    const { scheduler } = setUp({ agents, queues: { a: { maxActiveApplications: 0 } } });
    scheduler.submit({ id: "app" });
    expect(scheduler.adopt({ applicationId: "app", agentId: "n1", resources: "gpus:1" })).toMatchObject({
      id: 1,
      gpuIndices: [0],
    });
    expect(scheduler.application("app").state).toBe("active");
  });
});

describe("ids", () => {
  it.each(["__proto__", "constructor", "é😀", "\ud800", "0", "root"])("such as %j serve for everything", (id) => {
    const { scheduler, run } = setUp({
      agents: {
        other: { resources: "cpus:8", partition: id },
        [id]: { resources: "cpus:8", partition: id, attributes: { rack: id } },
      },
      queues: { [id]: { userLimitFactor: 0.5, userWeights: { [id]: 0.5 }, partitions: { [id]: { maximum: 50 } } } },
    });
    // The maximum cuts the guarantee to 8 cpus, so the user may have 2.
    const prefer = { agents: { [id]: 9 }, racks: { [id]: 9 } };
    const placed = run(id, "cpus:2", 9, { id, user: id, queue: `root.${id}`, partition: id, prefer });
    expect(placed).toMatchObject([{ applicationId: id, askId: id, agentId: id, locality: "node-local" }]);
    const restored = setUp({ restore: scheduler.snapshot() });
    restored.releaseAll(placed);
    expect(placesOf(restored.scheduler.schedule().placed)).toBe(id);
  });
});

it("adding to an ask keeps the terms that are not stated", () => {
  const agents = { hdd: "cpus:8", ssd: { resources: "cpus:4", attributes: { disk: "ssd" } } };
  const { scheduler, run, codes } = setUp({ agents });
  run("app", "cpus:1", 2, { gang: true, constraints: [[{ attribute: "disk", equals: "ssd" }]] });
  scheduler.ask("app", [{ resources: "cpus:1", count: 2 }], { add: true });
  scheduler.ask("app", [{ count: 1 }], { add: true });
  expect(scheduler.schedule().placed).toEqual([]);
  expect(codes("app").sort()).toEqual(["EXCLUDED_BY_CONSTRAINTS", "GANG_INCOMPLETE"]);
  expect(() => scheduler.ask("app", [{ id: "new" }], { add: true })).toThrow('has no ask "new" to add to');
});

it("a limit on a name that is nearly a usual one is warned of", async () => {
  const { warnings } = setUp({ queues: { a: { maximum: { gpu: 2 } } } });
  await Promise.resolve();
  expect(warnings).toEqual([{ code: "UNUSUAL_RESOURCE_NAME", message: expect.stringContaining("gpus") }]);
});

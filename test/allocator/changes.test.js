import { describe, expect, it } from "vitest";
import { launch, NO_LOSSES, NO_REFUSAL, setUp, withCode } from "../support/examples.js";
import { pathDisk, revocable, scalar } from "../support/resource-json.js";

/** Framework f runs t1 on a1 and t2 on a2, and has offers 3 and 4 for the rest of them. */
function setUpBusy() {
  const example = setUp({ agents: { a1: "cpus:4;mem:512", a2: "cpus:4;mem:512" }, frameworks: { f: "eng" } });
  const { allocator } = example;
  for (const { id } of allocator.allocate()) allocator.accept(id, [launch(`t${id}`, "cpus:3;mem:128")], NO_REFUSAL);
  allocator.allocate();
  return example;
}

describe("what a change takes away", () => {
  it.each([
    ["removeAgent", ["a2"], { rescinded: [4], lost: ["t2"] }],
    ["deactivateAgent", ["a1"], { rescinded: [3], lost: [] }],
    ["removeFramework", ["f"], { rescinded: [3, 4], lost: ["t1", "t2"] }],
    ["deactivateFramework", ["f"], { rescinded: [3, 4], lost: [] }],
    ["updateFramework", [{ id: "f", roles: ["ads"] }], { rescinded: [3, 4], lost: [] }],
    ["updateFramework", [{ id: "f", roles: ["eng"], suppressedRoles: ["eng"] }], NO_LOSSES],
    ["updateAgent", ["a1", { resources: "cpus:5;mem:512" }], NO_LOSSES],
    ["updateAgent", ["a1", { resources: "cpus:3.999;mem:512" }], { rescinded: [3], lost: [] }],
  ])("%s with %j reports %j", (method, args, losses) => {
    const { allocator } = setUpBusy();
    expect(allocator[method](...args)).toEqual(losses);
    expect(allocator.offers().map((offer) => offer.id)).toEqual([3, 4].filter((id) => !losses.rescinded.includes(id)));
    expect(allocator.tasks().map((task) => task.taskId)).toEqual(
      ["t1", "t2"].filter((id) => !losses.lost.includes(id)),
    );
  });

  it("is nothing for a new quota or weight", () => {
    const { allocator } = setUpBusy();
    allocator.setQuota("eng", { limits: "cpus:0" });
    allocator.setWeight("eng", 0.1);
    expect([allocator.offers().length, allocator.tasks().length]).toEqual([2, 2]);
  });
});

describe("an agent that shrinks below its tasks", () => {
  it("keeps them, and offers nothing of that name until they fit", () => {
    const { allocator, books, cycle } = setUpBusy();
    expect(allocator.updateAgent("a1", { resources: "cpus:2;cpus(eng):5;mem:512" })).toEqual({
      rescinded: [3],
      lost: [],
    });
    expect(books("a1")).toEqual({ total: "cpus(eng):5;cpus:2;mem:512", used: "cpus:3;mem:128", free: "mem:384" });
    expect(cycle()).toEqual(["f on a1: mem:384"]);
    allocator.release("t1");
    expect(cycle()).toEqual(["f on a1: cpus(eng):5;cpus:2;mem:128"]);
  });
});

describe("updateFramework", () => {
  it("applies changed capabilities in the next cycle", () => {
    const { allocator, cycle } = setUp({
      agents: { gpu: "cpus:1;gpus:1", spot: [revocable(scalar("cpus", 2))] },
      frameworks: { f: "eng" },
    });
    expect(cycle()).toEqual([]);
    allocator.updateFramework({ id: "f", roles: ["eng"], capabilities: ["GPU_RESOURCES"] });
    expect(cycle()).toEqual(["f on gpu: cpus:1;gpus:1"]);
    allocator.decline(1, NO_REFUSAL);
    allocator.updateFramework({ id: "f", roles: ["eng"], capabilities: ["REVOCABLE_RESOURCES"] });
    expect(cycle()).toEqual(["f on spot: cpus<revocable>:2"]);
  });

  it("lifts the allocator's floor with an empty minAllocatable list", () => {
    const { allocator, cycle } = setUp({ agents: { a1: "mem:1" }, frameworks: { f: "eng" } });
    expect(cycle()).toEqual([]);
    allocator.updateFramework({ id: "f", roles: ["eng"], minAllocatable: { eng: [] } });
    expect(cycle()).toEqual(["f on a1: mem:1"]);
  });

  it("leaves an inactive framework inactive", () => {
    const { allocator, cycle } = setUp({ agents: { a1: "cpus:1" }, frameworks: { f: "eng" } });
    allocator.deactivateFramework("f");
    allocator.updateFramework({ id: "f", roles: ["ads"] });
    expect(cycle()).toEqual([]);
  });

  it("keeps a dropped role in the tree until its last task ends", () => {
    const { allocator } = setUpBusy();
    allocator.updateFramework({ id: "f", roles: [] });
    allocator.release("t1");
    expect(allocator.roleTree().children).toMatchObject([
      {
        role: "eng",
        frameworks: ["f"],
        offered_or_allocated_unreserved_nonrevocable_quantities: { cpus: 3, mem: 128 },
      },
    ]);
    allocator.release("t2");
    expect(allocator.roleTree().children).toEqual([]);
  });
});

describe("adopt", () => {
  const task = { taskId: "old", frameworkId: "f", role: "ads", agentId: "a1", resources: "cpus:1" };

  it("ignores quota, and needs no subscription to the role", () => {
    const { allocator, books } = setUp({
      agents: { a1: "cpus:4" },
      frameworks: { f: "eng" },
      quotas: { ads: { limits: "cpus:0" } },
    });
    expect(allocator.adopt(task)).toEqual(NO_LOSSES);
    expect(books("a1").free).toBe("cpus:3");
  });

  it("rescinds offers that are in its way", () => {
    expect(setUpBusy().allocator.adopt(task)).toEqual({ rescinded: [3], lost: [] });
  });

  it("can leave other entries to be offered than those that were refused", () => {
    const { allocator, cycle } = setUp({
      agents: { a1: [scalar("disk", 10), pathDisk("/p", 10)] },
      frameworks: { f: "eng" },
      quotas: { eng: { limits: "disk:10" } },
      minAllocatable: [],
    });
    expect(cycle()).toEqual(["f on a1: disk:10"]);
    allocator.decline(1);
    expect(cycle()).toEqual([]);
    allocator.adopt({ ...task, resources: "disk:10" });
    expect(cycle()).toEqual(["f on a1: disk<PATH /p>:10"]);
  });

  it.each([
    [{ resources: "cpus:1.001" }, "INSUFFICIENT_RESOURCES"],
    [{ resources: "" }, "INVALID_RESOURCES"],
    [{ resources: "gpus:0.5" }, "INVALID_RESOURCES"],
    [{ resources: "cpus(eng):1" }, "INVALID_RESOURCES"],
    [{ taskId: "t2" }, "DUPLICATE_ID"],
    [{ frameworkId: "g" }, "UNKNOWN_FRAMEWORK"],
    [{ agentId: "a3" }, "UNKNOWN_AGENT"],
  ])("refuses %j with %s, and rescinds nothing", (fault, code) => {
    const { allocator } = setUpBusy();
    expect(() => allocator.adopt({ ...task, ...fault })).toThrow(withCode(code));
    expect(allocator.offers()).toHaveLength(2);
  });
});

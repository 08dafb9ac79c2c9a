import { describe, expect, it } from "vitest";
import { launch, NO_REFUSAL, OK, setUp, withCode } from "../support/examples.js";
import { reserved, scalar, staticTo } from "../support/resource-json.js";
import { spell } from "../support/spelling.js";

const TOTAL = "cpus:4;gpus:2;ports:[80-90]";
const gpuCluster = { agents: { a1: TOTAL }, frameworks: { f: { roles: ["eng"], capabilities: ["GPU_RESOURCES"] } } };

const taskError = (code, message = expect.any(String)) => ({ ok: false, state: "TASK_ERROR", code, message });

describe("a launch", () => {
  it.each(["gpus:0.5", "gpus:1.001"])("of %s fails and takes nothing", (gpus) => {
    const { allocator, acceptNext, books } = setUp(gpuCluster);
    expect(acceptNext(launch("t", `cpus:1;${gpus}`))).toEqual([
      taskError("INVALID_RESOURCES", expect.stringContaining("gpus must be a whole number")),
    ]);
    expect(allocator.tasks()).toEqual([]);
    expect(books("a1")).toEqual({ total: TOTAL, used: "", free: TOTAL });
  });

  it("may make a whole GPU of two halves", () => {
    const { acceptNext } = setUp({ ...gpuCluster, agents: { a1: "cpus:1;gpus:0.5;gpus(eng):0.5" } });
    const halves = [scalar("gpus", 0.5), reserved(scalar("gpus", 0.5), staticTo("eng"))];
    expect(acceptNext(launch("t", halves))).toEqual([OK]);
  });

  it.each([
    ["unparsable resources", launch("t", "cpus:-1"), "INVALID_RESOURCES"],
    ["an invalid role", launch("t", "cpus(a b):1"), "INVALID_ROLE"],
    ["no resources", launch("t", ""), "INVALID_RESOURCES"],
    ["only zeros", launch("t", "cpus:0"), "INVALID_RESOURCES"],
    ["a thousandth too much", launch("t", "cpus:4.001"), "INSUFFICIENT_RESOURCES"],
    ["a port that is not offered", launch("t", "cpus:1;ports:[90-91]"), "INSUFFICIENT_RESOURCES"],
    ["a reservation that is not offered", launch("t", "cpus(eng):1"), "INSUFFICIENT_RESOURCES"],
    ["a name that no agent has", launch("t", "fpga:1"), "INSUFFICIENT_RESOURCES"],
    ["an empty id", launch("", "cpus:1"), "INVALID_ARGUMENT"],
    ["a misspelt field", { ...launch("t", "cpus:1"), taskID: "t" }, "INVALID_ARGUMENT"],
  ])("with %s fails, and leaves the whole offer to the next", (_, operation, code) => {
    const { acceptNext } = setUp(gpuCluster);
    expect(acceptNext(operation, launch("t", TOTAL))).toEqual([taskError(code), OK]);
  });

  it("draws on what earlier launches have left", () => {
    const { acceptNext, books } = setUp(gpuCluster);
    const results = acceptNext(launch("t1", "cpus:3"), launch("t2", "cpus:2"), launch("t3", "cpus:1"));
    expect(results).toEqual([OK, taskError("INSUFFICIENT_RESOURCES"), OK]);
    expect(books("a1").used).toBe("cpus:4");
  });

  it("cannot take the id of a live task, but can once that is released", () => {
    const { allocator, acceptNext } = setUp(gpuCluster);
    expect(acceptNext(launch("t", "cpus:1"), launch("t", "cpus:2"))).toEqual([OK, taskError("DUPLICATE_ID")]);
    expect([allocator.release("t"), allocator.release("t")]).toEqual([true, false]);
    expect(acceptNext(launch("t", "cpus:3"))).toEqual([OK]);
    expect(allocator.tasks().map((task) => ({ ...task, resources: spell(task.resources) }))).toEqual([
      { taskId: "t", frameworkId: "f", role: "eng", agentId: "a1", resources: "cpus:3" },
    ]);
  });
});

describe("accepting several offers", () => {
  function setUpTwoOffers() {
    const example = setUp({ agents: { a1: "cpus:2" }, frameworks: { f: "eng" } });
    example.allocator.allocate();
    example.allocator.updateAgent("a1", { resources: "cpus:5" });
    example.allocator.allocate();
    return example;
  }

  it("launches from their sum", () => {
    const { allocator } = setUpTwoOffers();
    expect(allocator.accept([1, 2], [launch("t", "cpus:5")])).toEqual([OK]);
  });

  it("fails every operation if one is stale, and frees the others with no refusal", () => {
    const { allocator, cycle } = setUpTwoOffers();
    allocator.decline(1, NO_REFUSAL);
    expect(allocator.accept([1, 2], [launch("t", "cpus:1"), { type: "unreserve", resources: "" }])).toEqual([
      taskError("STALE_OFFER"),
      { ...taskError("STALE_OFFER"), state: "OPERATION_ERROR" },
    ]);
    expect(cycle()).toEqual(["f on a1: cpus:5"]);
  });

  it("is a bad call if they are on two agents", () => {
    const { allocator } = setUp({ agents: { a1: "cpus:1", a2: "cpus:1" }, frameworks: { f: "eng" } });
    allocator.allocate();
    expect(() => allocator.accept([1, 2], [])).toThrow(withCode("INVALID_ARGUMENT"));
    expect(allocator.offers()).toHaveLength(2);
  });
});

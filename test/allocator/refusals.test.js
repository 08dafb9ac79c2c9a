import { describe, expect, it } from "vitest";
import { setUp } from "../support/examples.js";

const DAY_MS = 24 * 60 * 60 * 1000;
const OFFERED = ["f on a1: cpus:1"];

function setUpRefusal(options) {
  const example = setUp({ frameworks: { f: "eng" } });
  example.allocator.addAgent({ id: "a1", resources: "cpus:1", attributes: { rack: "r1", drive: "ssd" } });
  example.allocator.decline(example.allocator.allocate()[0].id, options);
  return example;
}

describe("a refusal", () => {
  it.each([
    [undefined, 5000],
    [0.001, 1000],
    [2.5, 2500],
    [1e12, 365 * DAY_MS],
    [Infinity, 365 * DAY_MS],
  ])("of %s seconds is dead from %d ms on", (refuseSeconds, endMs) => {
    const { clock, cycle } = setUpRefusal({ refuseSeconds });
    clock.nowMs = endMs - 1;
    expect(cycle()).toEqual([]);
    clock.nowMs = endMs;
    expect(cycle()).toEqual(OFFERED);
  });

  it("ends by the latest time seen, since a clock's step backwards is no step", () => {
    const { allocator, clock, cycle } = setUp({ agents: { a1: "cpus:1" }, frameworks: { f: "eng" } });
    clock.nowMs = 10_000;
    const [offer] = allocator.allocate();
    clock.nowMs = 0;
    allocator.decline(offer.id);
    clock.nowMs = 14_999;
    expect(cycle()).toEqual([]);
    clock.nowMs = 15_000;
    expect(cycle()).toEqual(OFFERED);
  });

  it("does not cover a larger bundle", () => {
    const { allocator, cycle } = setUpRefusal();
    allocator.updateAgent("a1", { resources: "cpus:1.001" });
    expect(cycle()).toEqual(["f on a1: cpus:1.001"]);
  });

  it("of two offers at once covers their sum", () => {
    const { allocator, cycle } = setUp({ agents: { a1: "cpus:1" }, frameworks: { f: "eng" } });
    allocator.allocate();
    allocator.updateAgent("a1", { resources: "cpus:2" });
    allocator.allocate();
    allocator.decline([1, 2]);
    expect(cycle()).toEqual([]);
  });

  const relabel = (attributes) => (allocator) => allocator.updateAgent("a1", { attributes });
  const update = (changes) => (allocator) => allocator.updateFramework({ id: "f", roles: ["eng"], ...changes });
  const call =
    (method, ...args) =>
    (allocator) =>
      allocator[method](...args);

  it.each([
    ["a change of the agent's attributes", [relabel({ rack: "r2", drive: "ssd" })]],
    ["dropping the role", [update({ roles: [] }), update()]],
    ["an update that ends suppression", [call("suppress", "f"), update()]],
    ["revive", [call("revive", "f")]],
    ["deactivating the framework", [call("deactivateFramework", "f"), call("activateFramework", "f")]],
  ])("is cleared by %s", (_, changes) => {
    const { allocator, cycle } = setUpRefusal();
    expect(cycle()).toEqual([]);
    for (const change of changes) change(allocator);
    expect(cycle()).toEqual(OFFERED);
  });

  it.each([
    ["the same attributes in another order", [relabel({ drive: "ssd", rack: "r1" })]],
    ["an update that keeps the role", [update({ capabilities: ["GPU_RESOURCES"] })]],
    ["reviving no role", [call("revive", "f", [])]],
    ["deactivating the agent", [call("deactivateAgent", "a1"), call("activateAgent", "a1")]],
  ])("outlasts %s", (_, changes) => {
    const { allocator, cycle } = setUpRefusal();
    for (const change of changes) change(allocator);
    expect(cycle()).toEqual([]);
  });
});

describe("an offer timeout", () => {
  it("lets the first cycle from that age on take the offer back, with no refusal", () => {
    const { allocator, clock, cycle } = setUp({
      agents: { a1: "cpus:1" },
      frameworks: { f: "eng" },
      offerTimeoutSeconds: 10,
    });
    allocator.allocate();
    clock.nowMs = 9999;
    expect(cycle()).toEqual([]);
    clock.nowMs = 10_000;
    expect(cycle()).toEqual(OFFERED);
    expect(allocator.offers().map((offer) => offer.id)).toEqual([2]);
  });
});

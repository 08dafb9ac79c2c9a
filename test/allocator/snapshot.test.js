import { createAllocator, createAllocatorSync } from "fairlot";
import { describe, expect, it, onTestFinished } from "vitest";
import { setUp, spellOffer, withCode } from "../support/examples.js";

const cluster = { agents: { a1: "cpus:1" }, frameworks: { f: "eng" } };

describe("a snapshot", () => {
  it("keeps the time that a refusal has left, under a clock with another origin", () => {
    const { allocator, clock } = setUp(cluster);
    allocator.decline(allocator.allocate()[0].id, { refuseSeconds: 10 });
    clock.nowMs = 4000;
    const restored = setUp({ restore: allocator.snapshot() });
    restored.clock.nowMs = 5999;
    expect(restored.cycle()).toEqual([]);
    restored.clock.nowMs = 6000;
    expect(restored.cycle()).toEqual(["f on a1: cpus:1"]);
  });

  it("keeps the options, except those given beside it", () => {
    const restore = setUp({ ...cluster, minAllocatable: ["cpus:2"] }).allocator.snapshot();
    expect(setUp({ restore }).cycle()).toEqual([]);
    expect(setUp({ restore, minAllocatable: ["cpus:1"] }).cycle()).toEqual(["f on a1: cpus:1"]);
  });

  it("moves between the calling thread and a worker, with its live offers", async () => {
    const { allocator } = setUp(cluster);
    allocator.allocate();
    const worker = await createAllocator({ restore: allocator.snapshot(), clock: () => 0 });
    onTestFinished(() => worker.close());
    const back = setUp({ restore: await worker.snapshot() }).allocator;
    expect(back.offers().map((offer) => [offer.id, spellOffer(offer)])).toEqual([[1, "f on a1: cpus:1"]]);
  });

  it("is refused when cut at any length, or changed in any byte", () => {
    const bytes = setUp(cluster).allocator.snapshot();
    for (const [index, byte] of bytes.entries()) {
      for (const restore of [bytes.slice(0, index), bytes.with(index, byte ^ (1 << (index % 8)))]) {
        expect(() => createAllocatorSync({ restore }), `byte ${index}`).toThrow(withCode("INVALID_SNAPSHOT"));
      }
    }
  });

  it.each([
    ["zeros", new Uint8Array(256)],
    [
      "JSON",
      new TextEncoder().encode(JSON.stringify({ version: 1, agents: [], frameworks: [], padding: "-".repeat(99) })),
    ],
  ])("is refused when it is %s", (_, restore) => {
    expect(() => createAllocatorSync({ restore })).toThrow(withCode("INVALID_SNAPSHOT"));
  });
});

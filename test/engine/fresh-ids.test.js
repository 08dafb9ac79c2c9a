import { createAllocator, createAllocatorSync, createScheduler, createSchedulerSync } from "fairlot";
import { describe, expect, it, onTestFinished } from "vitest";
import { idsToSkip } from "../../dist/engine/common/fresh-ids.js";
import { node } from "../cli/run.js";
import { withCode } from "../support/examples.js";

function opened(create, options) {
  const engine = create({ clock: () => 0, ...options });
  onTestFinished(() => engine.close());
  return engine;
}

function newAllocator() {
  const allocator = opened(createAllocatorSync);
  for (const id of ["a1", "a2", "a3"]) allocator.addAgent({ id, resources: "cpus:4" });
  for (const id of ["f", "g"]) allocator.addFramework({ id, roles: [id] });
  return allocator;
}

function newScheduler() {
  const scheduler = opened(createSchedulerSync);
  scheduler.addAgent({ id: "a1", resources: "cpus:8" });
  for (const id of ["f", "g"]) scheduler.submit({ id, asks: [{ resources: "cpus:1", count: 10_000 }] });
  return scheduler;
}

const ENGINES = {
  "an allocator": {
    make: newAllocator,
    create: createAllocatorSync,
    createOnWorker: createAllocator,
    decide: (allocator) => allocator.allocate(),
    giveBack: (allocator, id) => allocator.decline(id, { refuseSeconds: 0 }),
  },
  "a scheduler": {
    make: newScheduler,
    create: createSchedulerSync,
    createOnWorker: createScheduler,
    decide: async (scheduler) => (await scheduler.schedule()).placed,
    giveBack: (scheduler, id) => scheduler.release(id),
  },
};

const idsOf = (items) => items.map(({ id }) => id);
const withoutIds = (items) => items.map((item) => ({ ...item, id: 0 }));

function expectRising(ids) {
  expect(ids).toEqual([...new Set(ids)].sort((a, b) => a - b));
  expect(ids.filter((id) => !Number.isSafeInteger(id))).toEqual([]);
}

describe.each(Object.entries(ENGINES))("%s", (_, { make, create, createOnWorker, decide, giveBack }) => {
  async function round(engine) {
    const made = await decide(engine);
    expect(made).not.toEqual([]);
    for (const { id } of made) await giveBack(engine, id);
    return made;
  }

  it("gives fresh ids each time that the same snapshot is restored, in either thread mode", async () => {
    const first = make();
    const restore = first.snapshot();
    const ids = idsOf(await round(first));
    for (const open of [create, create, createOnWorker, create]) {
      const engine = await open({ restore });
      ids.push(...idsOf(await round(engine)));
      await engine.close();
    }
    expectRising(ids);
  });

  it("keeps ids fresh, and decisions and metrics the same, over a chain of restores", async () => {
    const unbroken = make();
    let engine = make();
    const ids = [];
    for (let restores = 0; restores < 30; restores++) {
      const restore = engine.snapshot();
      ids.push(...idsOf(await round(engine)));
      engine = opened(create, { restore });
      const made = await round(engine);
      ids.push(...idsOf(made));
      expect(withoutIds(made)).toEqual(withoutIds(await round(unbroken)));
      expect(engine.metrics()).toEqual(unbroken.metrics());
    }
    expectRising(ids);
  });

  it("repeats the ids in a replay, also those of an engine that was itself restored", async () => {
    for (const first of [make(), opened(create, { restore: make().snapshot() })]) {
      await round(first);
      const again = opened(create, { restore: first.snapshot(), replay: true });
      expect(await round(again)).toEqual(await round(first));
      expect(again.metrics()).toEqual(first.metrics());
    }
  });

  it("refuses a replay without a snapshot, and one that is no boolean", () => {
    expect(() => create({ replay: true })).toThrow(withCode("INVALID_ARGUMENT"));
    expect(() => create({ restore: make().snapshot(), replay: 1 })).toThrow(withCode("INVALID_ARGUMENT"));
  });
});

it("a late accept takes no other offer, and an offer in the snapshot can still be accepted", () => {
  const first = newAllocator();
  const [kept, ...others] = first.allocate();
  first.decline(idsOf(others), { refuseSeconds: 0 });
  const restore = first.snapshot();
  const [late] = first.allocate();
  const second = opened(createAllocatorSync, { restore });
  const made = second.allocate();
  const launch = [{ type: "launch", taskId: "t", resources: "cpus:1" }];
  expect(second.accept(late.id, launch)).toMatchObject([{ code: "STALE_OFFER" }]);
  expect(second.accept(kept.id, launch)).toEqual([{ ok: true }]);
  expect(opened(createAllocatorSync, { restore: second.snapshot() }).offers()).toEqual(made);
});

it("a late release frees no other container", () => {
  const first = newScheduler();
  const restore = first.snapshot();
  const late = first.schedule().placed;
  const second = opened(createSchedulerSync, { restore });
  const { placed } = second.schedule();
  expect(late.filter(({ id }) => second.release(id))).toEqual([]);
  expect(second.containers()).toEqual(placed);
});

it("containers placed after the snapshot, before or after an earlier restore, are adopted at any time", () => {
  const first = newScheduler();
  const restore = first.snapshot();
  const lost = [first, opened(createSchedulerSync, { restore })].map((engine) => engine.schedule().placed[0]);
  const last = opened(createSchedulerSync, { restore });
  const { placed } = last.schedule();
  for (const { id } of placed.slice(0, 3)) last.release(id);
  expect(lost.map((container) => last.adopt(container))).toEqual(lost);
  expectRising(idsOf([...lost, ...placed, ...last.schedule().placed]));
});

it("ids stay fresh and safe after the largest adopted id, over many restores of each snapshot", () => {
  let scheduler = newScheduler();
  const ids = [scheduler.adopt({ id: 2 ** 52, applicationId: "f", agentId: "a1", resources: "cpus:1" }).id];
  for (let snapshots = 0; snapshots < 40; snapshots++) {
    const restore = scheduler.snapshot();
    for (let restores = 0; restores < 2; restores++) {
      scheduler.close();
      scheduler = createSchedulerSync({ restore });
      for (const { id } of scheduler.schedule().placed) if (scheduler.release(id)) ids.push(id);
    }
  }
  scheduler.close();
  expect(ids).toHaveLength(1 + 80 * 7);
  expectRising(ids);
});

it("processes that restore the same snapshot one after the other give out different ids", () => {
  const program = `import { createAllocatorSync } from "fairlot";
    const allocator = createAllocatorSync({ restore: Buffer.from(process.argv[1], "hex"), clock: () => 0 });
    console.log(JSON.stringify(allocator.allocate().map(({ id }) => id)));`;
  const args = ["--input-type=module", "--eval", program, Buffer.from(newAllocator().snapshot()).toString("hex")];
  const ids = [node(args), node(args)].flatMap(({ stdout }) => JSON.parse(stdout));
  expect(ids).toHaveLength(6);
  expectRising(ids);
});

it("a clock that is behind an earlier restore still leaves a wide gap", () => {
  expect(idsToSkip(5100, 5000, 4000)).toBeGreaterThanOrEqual(2 ** 32);
  expect(idsToSkip(100, 0, -4000)).toBeGreaterThanOrEqual(2 ** 32);
});

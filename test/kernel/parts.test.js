import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { createAllocator, createAllocatorSync, createScheduler, createSchedulerSync } from "fairlot";
import { describe, expect, test } from "vitest";
import { DirectChannel } from "../../dist/engine/kernel/direct-channel.js";
import { KernelInstance, kernelModule } from "../../dist/engine/kernel/instance.js";
import { openSchedulerSync } from "../../dist/engine/scheduler/create.js";

const AGENTS = 12_000;
const flat = (offers) => offers.map((offer) => Object.values(offer).join(" "));

test.each([createAllocator, createAllocatorSync])("%o reads a cycle that comes in parts", async (create) => {
  const allocator = await create();
  for (let i = 0; i < AGENTS; i++)
    allocator.addAgent({ id: `a${i}`, resources: `cpus:1;cpus(p):1;mem:${64 + (i % 5000)}` });
  // A parent's reservation waits for the second stage, so the offers of the first parts come again in later ones.
  allocator.addFramework({ id: "f", roles: ["p/c"] });
  allocator.setQuota("p/c", { guarantees: { cpus: AGENTS } });

  const calls = [
    allocator.removeAgent("a0"),
    allocator.allocate(),
    allocator.offers(),
    allocator.removeAgent("a1"),
    allocator.allocate(),
  ];
  const settled = [];
  const [, made, listed] = await Promise.all(
    calls.map((call, index) => Promise.resolve(call).finally(() => settled.push(index))),
  );
  expect(settled).toEqual([0, 1, 2, 3, 4]);
  expect(made).toHaveLength(AGENTS - 1);
  expect(made.filter(({ resources }) => resources.get("cpus") === 2)).toHaveLength(AGENTS - 1);
  expect(flat(made)).toEqual(flat(listed));
  await allocator.close();
});

describe("while a cycle's parts are on their way", () => {
  /** Every agent differs, so that the parts together are longer than the mailbox. */
  async function load(create) {
    const allocator = await create();
    for (let i = 0; i < 2 * AGENTS; i++) allocator.addAgent({ id: `a${i}`, resources: `cpus:1;mem:${64 + i}` });
    await allocator.addFramework({ id: "f", roles: ["r"] });
    return allocator;
  }

  test("a host that is too busy to read them, and then closes, gets them all in order", async () => {
    const [direct, allocator] = await Promise.all([load(createAllocatorSync), load(createAllocator)]);
    const made = allocator.allocate();
    const closed = allocator.close();
    const expected = flat(direct.allocate());
    expect(flat(await made)).toEqual(expected);
    await closed;
    direct.close();
  });

  test("the worker's death fails the cycle, or leaves it whole", async () => {
    const [[worker], allocator] = await Promise.all([once(process, "worker"), load(createAllocator)]);
    const outcome = allocator.allocate().then(
      (offers) => offers.length,
      (error) => error.code,
    );
    await setTimeout(2);
    await worker.terminate();
    expect(["ENGINE_FAILED", 2 * AGENTS]).toContain(await outcome);
    await allocator.close();
  });
});

test.each([createScheduler, createSchedulerSync])("%o reads placements that come in parts", async (create) => {
  const [agents, perAgent] = [500, 40];
  const scheduler = await create({ queues: { q: {} } });
  for (let i = 0; i < agents; i++) scheduler.addAgent({ id: `a${i}`, resources: { cpus: perAgent, mem: 1e6 } });
  const submit = (id, count, gang) =>
    scheduler.submit({ id, queue: "q", user: "u", asks: [{ resources: { cpus: 1, mem: 1 }, count, gang }] });
  // The gang alone is longer than a part.
  const total = agents * perAgent;
  const calls = [
    submit("gang", total / 2, true),
    submit("rest", total, false),
    scheduler.schedule(),
    scheduler.schedule(),
  ];
  const [, , first, second] = await Promise.all(calls);

  expect(first.placed.map(({ id }) => id - first.placed[0].id)).toEqual([...Array(total).keys()]);
  expect(first.placed.filter(({ applicationId }) => applicationId === "gang")).toHaveLength(total / 2);
  expect(second).toEqual({ placed: [], marked: [], unmarked: [], preempted: [] });
  const held = [...(await scheduler.finish("gang")).lost, ...(await scheduler.finish("rest")).lost];
  expect(held.sort((a, b) => a - b)).toEqual(first.placed.map(({ id }) => id));
  await scheduler.close();
});

test.each([
  ["an ask's own agents", undefined],
  ["agents that a shared partition lends", "shared"],
])("placements on %s leave in parts", (_, partition) => {
  let parts = 0;
  class CountingKernel extends KernelInstance {
    run(onPart) {
      return super.run((length) => {
        parts++;
        onPart(length);
      });
    }
  }
  const options = { queues: { q: {} }, sharedPartitions: ["shared"] };
  const scheduler = openSchedulerSync(new DirectChannel(new CountingKernel(kernelModule())), options);
  for (let i = 0; i < 500; i++) scheduler.addAgent({ id: `a${i}`, resources: { cpus: 40 }, partition });
  scheduler.submit({ id: "app", queue: "q", user: "u", asks: [{ resources: { cpus: 1 }, count: 20_000 }] });

  const { placed } = scheduler.schedule();
  expect(placed.map(({ id }) => id - placed[0].id)).toEqual([...Array(20_000).keys()]);
  expect(parts).toBeGreaterThan(1);
  scheduler.close();
});

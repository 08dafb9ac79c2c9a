import { createAllocator, createAllocatorSync, createScheduler, createSchedulerSync } from "fairlot";
import { describe, expect, test } from "vitest";

const nextWorker = () => new Promise((resolve) => process.once("worker", resolve));
const idsOf = async (engine) => (await engine.agents()).map(({ id }) => id);
const attempt = async (call) => call();
const agent = (id) => ({ id, resources: "cpus:4;mem:4096" });

describe.each(Object.entries({ createAllocatorSync, createAllocator, createSchedulerSync, createScheduler }))(
  "a fork from %s",
  (_, create) => {
    test("has the calls before it and none after, and outlives its parent", async () => {
      const parent = await create();
      for (const id of ["kept", "removed", "removed later"]) parent.addAgent(agent(id));
      parent.removeAgent("removed");
      const refused = attempt(() => parent.addAgent(agent("kept"))).catch(({ code }) => code);
      const forking = parent.fork();
      parent.removeAgent("removed later");
      parent.addAgent({ id: "added later", resources: "fpga:1" });
      const ofParent = idsOf(parent);
      await parent.close();

      const fork = await forking;
      await fork.removeAgent("kept");
      for (const id of ["removed", "added later"]) await fork.addAgent({ id, resources: "tpu:1;fpga:2" });
      expect(await refused).toBe("DUPLICATE_ID");
      expect(await ofParent).toEqual(["kept", "added later"]);
      expect(await idsOf(fork)).toEqual(["removed later", "removed", "added later"]);
      expect(String((await fork.agents())[2].total)).toBe("fpga:2;tpu:1");
      await fork.close();
    });

    test("is refused for bad options, and after close", async () => {
      const parent = await create();
      for (const options of [null, 1, { clock: 5 }, { clock: () => NaN }, { clok: Date.now }]) {
        await expect(attempt(() => parent.fork(options))).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
      }
      await parent.addAgent(agent("later"));
      await parent.removeAgent("later");
      await parent.close();
      await expect(attempt(parent.fork)).rejects.toMatchObject({ code: "CLOSED" });
    });
  },
);

describe("a fork's clock", () => {
  /** It has refused an offer for 10 s, 4 s ago. */
  function refusing(time) {
    const allocator = createAllocatorSync({ clock: () => time.ms });
    allocator.addAgent(agent("node"));
    allocator.addFramework({ id: "web", roles: ["prod"] });
    allocator.decline(allocator.allocate()[0].id, { refuseSeconds: 10 });
    time.ms += 4000;
    return allocator;
  }

  test("is its parent's by default", () => {
    const time = { ms: 1e6 };
    const fork = refusing(time).fork();
    expect(fork.allocate()).toHaveLength(0);
    time.ms += 6000;
    expect(fork.allocate()).toHaveLength(1);
  });

  test("can be its own, with any origin, and then leaves the parent's time alone", () => {
    const parent = refusing({ ms: 1e6 });
    let nowMs = 0;
    const fork = parent.fork({ clock: () => nowMs });
    nowMs = 5999;
    expect(fork.allocate()).toHaveLength(0);
    nowMs = 6000;
    expect([fork.allocate().length, parent.allocate().length]).toEqual([1, 0]);
  });
});

test("a scheduler's fork has the settings of its moment, and warns by itself", async () => {
  const warnings = [];
  const parent = await createScheduler({ calculator: "memory", onWarning: ({ code }) => warnings.push(code) });
  parent.configure({ queues: { before: {} } });
  const forking = parent.fork();
  parent.configure({ queues: { before: {}, after: {} } });
  const fork = await forking;
  const restored = createSchedulerSync({ restore: await fork.snapshot() });
  expect(restored.queueTree().children).toHaveLength(1);
  for (const each of [parent, fork]) {
    await each.submit({ id: "wide", queue: "before", asks: [{ resources: "cpus:4;mem:1024" }] });
    await each.close();
  }
  expect(warnings).toEqual(["CPUS_NOT_COUNTED", "CPUS_NOT_COUNTED"]);
});

describe("when a worker dies during a fork", () => {
  test("the fork's, the parent goes on", async () => {
    const parent = await createScheduler();
    void nextWorker().then((worker) => worker.terminate());
    await expect(parent.fork()).rejects.toMatchObject({ code: "ENGINE_FAILED" });
    await parent.addAgent(agent("node"));
    await parent.removeAgent("node");
    expect(await idsOf(parent)).toEqual([]);
    await parent.close();
  });

  test("the parent's, the fork fails and its thread ends", async () => {
    const [worker, parent] = await Promise.all([nextWorker(), createScheduler()]);
    const ended = nextWorker().then((ofFork) => new Promise((resolve) => ofFork.once("exit", resolve)));
    const forked = new Promise((resolve) => worker.prependOnceListener("exit", () => resolve(parent.fork())));
    void worker.terminate();
    await expect(forked).rejects.toMatchObject({ code: "ENGINE_FAILED" });
    await ended;
    await parent.close();
  });
});

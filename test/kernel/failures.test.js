import { spawnSync } from "node:child_process";
import { createAllocator, createScheduler } from "fairlot";
import { describe, expect, test } from "vitest";

const CREATORS = ["createAllocatorSync", "createAllocator", "createSchedulerSync", "createScheduler"];
const PAGES_A_MEBIBYTE = 16;

const failure = (cause) => ({ name: "FairlotError", code: "ENGINE_FAILED", message: expect.stringContaining(cause) });

/** Runs `body` where no kernel can grow beyond a ceiling, and returns what it returns. */
function underCeiling(mebibytes, creator, body) {
  const source = `
    import { ${creator} as create } from "fairlot";
    async function errorOf(action) {
      try { await action(); } catch ({ name, code, message }) { return { name, code, message }; }
    }
    console.log(JSON.stringify(await (async () => { ${body} })()));`;
  const flags = [`--wasm-max-mem-pages=${mebibytes * PAGES_A_MEBIBYTE}`, "--input-type=module"];
  const { status, stdout, stderr } = spawnSync(process.execPath, [...flags, "-e", source], { encoding: "utf8" });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return JSON.parse(stdout);
}

describe("a kernel that is out of memory", () => {
  test.each(CREATORS)("fails the engine of %s for good, and a new one goes on from its snapshot", (creator) => {
    const outcome = underCeiling(
      4,
      creator,
      `const engine = await create();
      await engine.addAgent({ id: "first", resources: "cpus:1" });
      const restore = await engine.snapshot();
      const ports = (from) => "ports:[" + Array.from({ length: 2000 }, (_, i) => from + 2 * i) + "]";
      const first = await errorOf(async () => {
        for (let n = 0; ; n++) await engine.addAgent({ id: "agent-" + n, resources: ports(n) });
      });
      const later = await errorOf(() => engine.agents());
      await engine.close();
      const successor = await create({ restore });
      return { first, later, restored: (await successor.agents()).map(({ id }) => id) };`,
    );
    const full = failure("the kernel is out of memory at");
    expect(outcome).toEqual({ first: full, later: full, restored: ["first"] });
  });

  test("in the middle of a decision fails each call that is under way", () => {
    const errors = underCeiling(
      4,
      "createScheduler",
      `const scheduler = await create();
      await scheduler.addAgent({ id: "vast", resources: "mem:1e12" });
      await scheduler.submit({ id: "swarm", asks: [{ resources: "mem:1", count: 2 ** 31 - 1 }] });
      return Promise.all([errorOf(scheduler.schedule), errorOf(scheduler.containers)]);`,
    );
    expect(errors).toEqual([failure("out of memory"), failure("out of memory")]);
  });

  test.each(["createSchedulerSync", "createScheduler"])("fails only a forecast of %s, if it is the copy", (creator) => {
    const outcome = underCeiling(
      4,
      creator,
      `const scheduler = await create({ clock: () => 0 });
      await scheduler.addAgent({ id: "vast", resources: "mem:1e12" });
      const swarm = { id: "job", asks: [{ resources: "mem:1", count: 2 ** 31 - 1 }] };
      const ports = (from) => "ports:[" + Array.from({ length: 2000 }, (_, i) => from + 2 * i) + "]";
      const wordy = { id: "job", asks: Array.from({ length: 200 }, (_, n) => ({ id: "a" + n, resources: ports(n) })) };
      const errors = await Promise.all([swarm, wordy].map((each) => errorOf(() => scheduler.forecast(each))));
      await scheduler.submit({ id: "job", asks: [{ resources: "mem:1" }] });
      return { errors, forecast: await scheduler.forecast("job"), placed: (await scheduler.schedule()).placed.length };`,
    );
    const error = { ...failure("out of memory"), code: "UNAVAILABLE" };
    const forecast = { startsAt: 0, agentIds: ["vast"], preempts: [] };
    expect(outcome).toEqual({ errors: [error, error], forecast, placed: 1 });
  });

  test.each(["createAllocatorSync", "createScheduler"])("from the start makes %s fail", (creator) => {
    expect(underCeiling(0, creator, "return errorOf(create);")).toEqual(failure("no memory for a new kernel"));
  });
});

describe.each([
  ["an allocator", createAllocator],
  ["a scheduler", createScheduler],
])("when the worker of %s is terminated", (_, create) => {
  const nextWorker = () => new Promise((resolve) => process.once("worker", resolve));
  const died = failure("its worker thread died");

  test("while it is idle, later calls say so, and a new engine goes on from its snapshot", async () => {
    const [worker, engine] = await Promise.all([nextWorker(), create()]);
    await engine.addAgent({ id: "first", resources: "cpus:1" });
    const restore = await engine.snapshot();
    await worker.terminate();
    await expect(engine.agents()).rejects.toMatchObject(died);
    await expect(engine.snapshot()).rejects.toMatchObject(died);
    await engine.close();
    const successor = await create({ restore });
    expect(await successor.agents()).toMatchObject([{ id: "first" }]);
    await successor.close();
  });

  test("amid calls, each one settles, and none succeeds after one has failed", async () => {
    const [worker, engine] = await Promise.all([nextWorker(), create()]);
    const errors = [];
    for (let n = 0; errors.length === 0 || (await errors.at(-1)) === undefined;) {
      for (const end = n + 2000; n < end; n++) {
        errors.push(engine.addAgent({ id: `agent-${n}`, resources: "cpus:1" }).catch((error) => error));
        if (n === 3000) void worker.terminate();
      }
    }
    const settled = await Promise.all(errors);
    const firstFailed = settled.findIndex((error) => error !== undefined);
    expect(firstFailed).toBeGreaterThanOrEqual(2000);
    expect([...new Set(settled.slice(firstFailed))]).toMatchObject([died]);
    await engine.close();
  });

  test("as it starts, the engine is not created", async () => {
    void nextWorker().then((worker) => worker.terminate());
    await expect(create()).rejects.toMatchObject({ name: "FairlotError", code: "ENGINE_FAILED" });
  });
});

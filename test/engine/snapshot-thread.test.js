// An engine on a worker encodes all but the smallest snapshots in another thread.
import { createAllocator, createAllocatorSync, createScheduler, createSchedulerSync } from "fairlot";
import { describe, expect, test } from "vitest";
import { handlerOf } from "../../dist/engine/common/snapshot-encoder.js";
import { forRandomScripts as forAllocatorScripts, outcomeOf } from "../support/random/scripts.js";
import { forRandomScripts as forSchedulerScripts } from "../support/scheduler-scripts/scripts.js";
import { contentOf } from "../support/scheduler-scripts/state.js";

const AGENTS = 1000;
const nextWorker = () => new Promise((resolve) => process.once("worker", resolve));

function enlarge(engine) {
  for (let i = 0; i < AGENTS; i++) engine.addAgent({ id: `filler-${i}`, resources: `cpus:${1 + i};fpga:1` });
}

describe.each([
  ["an allocator", createAllocator, createAllocatorSync, forAllocatorScripts],
  ["a scheduler", createScheduler, createSchedulerSync, forSchedulerScripts],
])("a large snapshot of %s on a worker", (name, create, createSync, forRandomScripts) => {
  test("has the bytes that the calling thread makes, whatever calls follow", () =>
    forRandomScripts({ runs: 3 }, async ({ options, steps }, dice) => {
      let nowMs = 0;
      const all = { ...options, clock: () => nowMs, ...(name === "a scheduler" && { onWarning() {} }) };
      const [engine, twin] = [await create(all), createSync(all)];
      const at = dice.between(steps.length >> 1, steps.length - 1);
      const encoder = nextWorker();
      let snapshots;
      for (const [index, step] of steps.entries()) {
        nowMs = step.nowMs;
        engine[step.method](...step.args).catch(() => undefined);
        if (index <= at) outcomeOf(twin, step);
        if (index === at) snapshots = [engine, twin].map((each) => (enlarge(each), each.snapshot()));
      }
      for (let i = 0; i < AGENTS; i++) engine.removeAgent(`filler-${i}`);
      expect(Buffer.compare(...(await Promise.all(snapshots)))).toBe(0);
      await Promise.all([encoder, engine.close()]);
    }));

  test("settles before a later one, and before close", async () => {
    const engine = await create();
    const settled = [];
    const note = (bytes) => settled.push(contentOf(bytes).agents.length);
    enlarge(engine);
    engine.snapshot().then(note);
    for (let i = 1; i < AGENTS; i++) engine.removeAgent(`filler-${i}`);
    engine.snapshot().then(note);
    await engine.close();
    expect(settled).toEqual([AGENTS, 1]);
  });

  test("fails if its thread dies, and the engine goes on", async () => {
    const engine = await create();
    enlarge(engine);
    void nextWorker().then((worker) => worker.terminate());
    await expect(engine.snapshot()).rejects.toMatchObject({ code: "UNAVAILABLE" });
    expect(contentOf(await engine.snapshot()).agents).toHaveLength(AGENTS);
    await engine.close();
  });
});

test("the encoder's reply has the code and the figures of a state that is too large", () => {
  // It fails as JSON that is too long for a string does, without taking the memory.
  const tooLarge = { toJSON: () => "x".repeat(2 ** 31) };
  const handler = handlerOf({ readDump: () => tooLarge, toState: (_, dump) => dump });
  const reply = handler({ recording: { words: new Float64Array(), slots: {}, symbols: {} } });
  expect(structuredClone(reply)).toMatchObject({ code: "LIMIT_EXCEEDED", figures: { limit: 500 } });
});

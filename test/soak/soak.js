import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { openAllocator, openAllocatorSync } from "../../dist/engine/allocator/create.js";
import { DirectChannel } from "../../dist/engine/kernel/direct-channel.js";
import { WorkerChannel } from "../../dist/engine/kernel/worker-channel.js";
import { openScheduler, openSchedulerSync } from "../../dist/engine/scheduler/create.js";
import { memoryOf } from "../support/memory.js";
import { AllocatorWorkload } from "./allocator.js";
import { SchedulerWorkload } from "./scheduler.js";

export const ENGINES = {
  allocator: { Workload: AllocatorWorkload, thread: openAllocatorSync, worker: openAllocator },
  scheduler: { Workload: SchedulerWorkload, thread: openSchedulerSync, worker: openScheduler },
};
export const MODES = ["thread", "worker"];

/** Names are given back only now and then, so each figure is the least of several. */
const SAMPLES = 10;
const CALLS_A_SAMPLE = 2000;
/** What the live state and the compiler's code may differ by. In a full run, a byte for every 8 calls is more. */
const SLACK_BYTES = { kernelLive: 100_000, kernelMemory: 0, heap: 1_000_000 };

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

async function measure(channel) {
  const { liveBytes: kernelLive, memoryBytes: kernelMemory } = await memoryOf(channel);
  collectGarbage();
  // Buffers are freed after the collection that finds them dead.
  await setImmediate();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return { kernelLive, kernelMemory, heap: heapUsed + arrayBuffers };
}

async function memoryAt(calls, workload, engine, channel) {
  const samples = [];
  for (let left = SAMPLES - 1; left >= 0; left--) {
    await workload.run(engine, calls - left * CALLS_A_SAMPLE);
    samples.push(await measure(channel));
  }
  return Object.fromEntries(Object.keys(SLACK_BYTES).map((name) => [name, Math.min(...samples.map((s) => s[name]))]));
}

/** Compares the memory after `calls` with that after `earlyCalls`. `grown` names the figures that are too large. */
export async function soak({ engine: name, mode, calls, earlyCalls, seed }) {
  const workload = new ENGINES[name].Workload(seed);
  let channel;
  const engine = await (mode === "thread"
    ? ENGINES[name].thread((channel = new DirectChannel()), workload.options)
    : ENGINES[name].worker(async () => (channel = await WorkerChannel.open()), workload.options));
  const early = await memoryAt(earlyCalls, workload, engine, channel);
  const late = await memoryAt(calls, workload, engine, channel);
  await engine.close();
  const grown = Object.keys(SLACK_BYTES).filter((figure) => late[figure] > early[figure] + SLACK_BYTES[figure]);
  return { early, late, grown, counts: { calls: workload.calls, refused: workload.refused, ...workload.achievements } };
}

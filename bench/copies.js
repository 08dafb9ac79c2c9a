// Forks and snapshots of a full cluster.
import { performance } from "node:perf_hooks";
import { createAllocator, createAllocatorSync, createScheduler, createSchedulerSync } from "fairlot";
import { placeAll } from "./place-all.js";
import { busyCluster } from "./scheduler-workloads.js";
import { median } from "./timing.js";

const FORKS = 5;
const SNAPSHOTS = 3;
const TASKS_AN_AGENT = 16;

async function fullScheduler(create, scale) {
  const scheduler = await create(busyCluster.options(scale, "best-fit"));
  await busyCluster.setUp(scheduler, scale);
  await placeAll(scheduler);
  return scheduler;
}

async function fullAllocator(create, scale) {
  const allocator = await create();
  const calls = [];
  for (let i = 0; i < 200; i++) calls.push(allocator.addFramework({ id: `framework-${i}`, roles: [`role-${i}`] }));
  for (let i = 0; i < 20_000 * scale; i++) {
    calls.push(allocator.addAgent({ id: `agent-${i}`, resources: "cpus:32;mem:131072" }));
  }
  for (const { id } of await allocator.allocate()) {
    const launch = (_, i) => ({ type: "launch", taskId: `task-${id}-${i}`, resources: "cpus:2;mem:4096" });
    calls.push(allocator.accept(id, Array.from({ length: TASKS_AN_AGENT }, launch)));
  }
  await Promise.all(calls);
  return allocator;
}

/** Medians of the time in all, and of the time for which the calling thread's event loop was busy. */
async function timeOf(runs, work) {
  const samples = [];
  for (let run = 0; run < runs; run++) {
    const before = performance.eventLoopUtilization();
    const made = await work();
    const { active, idle } = performance.eventLoopUtilization(before);
    samples.push({ ms: active + idle, blockedMs: active });
    await made.close?.();
  }
  const medianOf = (name) => median(samples.map((sample) => sample[name]));
  return { ms: medianOf("ms"), blockedMs: medianOf("blockedMs") };
}

const forks = (fill, create) => async (scale) => {
  const engine = await fill(create, scale);
  const fork = await timeOf(FORKS, () => engine.fork());
  const restore = await timeOf(1, async () => create({ restore: await engine.snapshot() }));
  await engine.close();
  return {
    "fork ms": fork.ms,
    "of which blocked": fork.blockedMs,
    "snapshot and restore ms": restore.ms,
    "times as fast": restore.ms / fork.ms,
  };
};

const snapshots = (fill, create, createSync) => async (scale) => {
  const engine = await fill(create, scale);
  const { ms, blockedMs } = await timeOf(SNAPSHOTS, engine.snapshot);
  await engine.close();
  const baseline = await timeOf(SNAPSHOTS, (await fill(createSync, scale)).snapshot);
  return { "worker ms": ms, "blocked ms": blockedMs, "blocked %": (100 * blockedMs) / ms, "in-thread ms": baseline.ms };
};

export const forkBenchmarks = {
  "fork-scheduler": forks(fullScheduler, createSchedulerSync),
  "fork-scheduler-worker": forks(fullScheduler, createScheduler),
  "fork-allocator": forks(fullAllocator, createAllocatorSync),
  "fork-allocator-worker": forks(fullAllocator, createAllocator),
};

export const snapshotBenchmarks = {
  "snapshot-scheduler": snapshots(fullScheduler, createScheduler, createSchedulerSync),
  "snapshot-allocator": snapshots(fullAllocator, createAllocator, createAllocatorSync),
};

import { createAllocator, createAllocatorSync } from "fairlot";
import { Bench } from "tinybench";
import { createReferenceAllocator } from "../test/reference/allocator.js";
import { workloads } from "./workloads.js";

/** The plain model needs minutes for the full clusters, so it is compared on these parts of them. */
const MODEL_SIZES = { quota: 0.05, "fair-share": 0.1, decline: 0.02, mixed: 0.1, churn: 0.02 };

/** The median time of the workload's timed part, each run on a new engine, and what that part did. */
async function measure(workload, create, size, runs) {
  const bench = new Bench({ time: 0, iterations: runs, warmupTime: 0, warmupIterations: runs >> 1, throws: true });
  let outcome;
  bench.add("run", async () => {
    const allocator = await create({ clock: () => 0 });
    const timed = await workload(allocator, size);
    const start = performance.now();
    outcome = await timed();
    const overriddenDuration = performance.now() - start;
    await allocator.close();
    return { overriddenDuration };
  });
  const [task] = await bench.run();
  return { ms: task.result.latency.p50, outcome };
}

export async function benchWorkload(name, scale) {
  const workload = workloads[name];
  const worker = await measure(workload, createAllocator, scale, 9);
  const inThread = await measure(workload, createAllocatorSync, scale, 9);
  const small = await measure(workload, createAllocatorSync, MODEL_SIZES[name], 9);
  const model = await measure(workload, createReferenceAllocator, MODEL_SIZES[name], 3);
  if (worker.outcome !== inThread.outcome || small.outcome !== model.outcome) {
    throw new Error(`${name}: the engines disagree: ${JSON.stringify({ worker, inThread, small, model })}`);
  }
  return {
    result: worker.outcome,
    "worker ms": worker.ms,
    "in-thread ms": inThread.ms,
    "small result": small.outcome,
    "small ms": small.ms,
    "small model ms": model.ms,
  };
}

import { createAllocator, createAllocatorSync } from "fairlot";
import { createReferenceAllocator } from "../test/reference/allocator.js";
import { measure } from "./timing.js";
import { workloads } from "./workloads.js";

/** The plain model needs minutes for the full clusters, so it is compared on these parts of them. */
const MODEL_SIZES = { quota: 0.05, "fair-share": 0.1, decline: 0.02, mixed: 0.1, churn: 0.02 };

export async function benchWorkload(name, scale) {
  const run = (create, size, runs) =>
    measure(
      () => create({ clock: () => 0 }),
      (allocator) => workloads[name](allocator, size),
      runs,
    );
  const worker = await run(createAllocator, scale, 9);
  const inThread = await run(createAllocatorSync, scale, 9);
  const small = await run(createAllocatorSync, MODEL_SIZES[name], 9);
  const model = await run(createReferenceAllocator, MODEL_SIZES[name], 3);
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

// `mixed` and `churn` with the calls that take many, in turns with the single calls.
import { createAllocator, createAllocatorSync } from "fairlot";
import { median } from "./timing.js";
import { MANY_AT_ONCE, ONE_BY_ONE, workloads } from "./workloads.js";

const WARM_UP_TURNS = 4;
const TURNS = 15;

/** `busyMs` is the part in which the calling thread was not waiting for the worker. */
async function runOnce(name, create, scale, way) {
  const allocator = await create({ clock: () => 0 });
  const timed = await workloads[name](allocator, scale, way);
  const before = performance.eventLoopUtilization();
  const outcome = await timed();
  const { active, idle } = performance.eventLoopUtilization(before);
  await allocator.close();
  return { outcome, ms: active + idle, busyMs: active };
}

async function compare(name, create, scale) {
  const turns = [];
  while (turns.length < WARM_UP_TURNS + TURNS) {
    const single = await runOnce(name, create, scale, ONE_BY_ONE);
    const many = await runOnce(name, create, scale, MANY_AT_ONCE);
    if (single.outcome !== many.outcome) throw new Error(`${name}: ${single.outcome}, but ${many.outcome} with many`);
    turns.push({ single, many });
  }
  return (figure) => median(turns.slice(WARM_UP_TURNS).map(figure));
}

async function benchMany(name, scale) {
  const worker = await compare(name, createAllocator, scale);
  const inThread = await compare(name, createAllocatorSync, scale);
  return {
    "single ms": worker(({ single }) => single.ms),
    "many ms": worker(({ many }) => many.ms),
    ratio: worker(({ single, many }) => many.ms / single.ms),
    "caller's ratio": worker(({ single, many }) => many.busyMs / single.busyMs),
    "in-thread single ms": inThread(({ single }) => single.ms),
    "in-thread many ms": inThread(({ many }) => many.ms),
    "in-thread ratio": inThread(({ single, many }) => many.ms / single.ms),
  };
}

export const manyBenchmarks = {
  "mixed-many": (scale) => benchMany("mixed", scale),
  "churn-many": (scale) => benchMany("churn", scale),
};

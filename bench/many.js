// `mixed` and `churn` with the calls that take many, in turns with the single calls.
import { createAllocator, createAllocatorSync } from "fairlot";
import { measure, median } from "./timing.js";
import { MANY_AT_ONCE, ONE_BY_ONE, workloads } from "./workloads.js";

const WARM_UP_TURNS = 4;
const TURNS = 15;

async function compare(name, create, scale) {
  const run = (way) =>
    measure(
      () => create({ clock: () => 0 }),
      (allocator) => workloads[name](allocator, scale, way),
      1,
    );
  const turns = [];
  while (turns.length < WARM_UP_TURNS + TURNS) {
    const [single, many] = [await run(ONE_BY_ONE), await run(MANY_AT_ONCE)];
    if (single.outcome !== many.outcome) throw new Error(`${name}: ${single.outcome}, but ${many.outcome} with many`);
    turns.push({ single: single.ms, many: many.ms, ratio: many.ms / single.ms });
  }
  return (figure) => median(turns.slice(WARM_UP_TURNS).map((turn) => turn[figure]));
}

async function benchMany(name, scale) {
  const worker = await compare(name, createAllocator, scale);
  const inThread = await compare(name, createAllocatorSync, scale);
  return {
    "single ms": worker("single"),
    "many ms": worker("many"),
    "of single": worker("ratio"),
    "in-thread single ms": inThread("single"),
    "in-thread many ms": inThread("many"),
    "in-thread of single": inThread("ratio"),
  };
}

export const manyBenchmarks = {
  "mixed-many": (scale) => benchMany("mixed", scale),
  "churn-many": (scale) => benchMany("churn", scale),
};

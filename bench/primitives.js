import { execSync } from "node:child_process";
import { Resources, createAllocatorSync } from "fairlot";
import { Bench } from "tinybench";
import { createReferenceAllocator } from "../test/reference/allocator.js";
import { Bundle } from "../test/reference/bundle.js";
import { parseLimits } from "../test/reference/parse.js";
import { KernelArithmetic } from "../test/support/kernel.js";

const BATCH = 1000;
const ROLES = 1000;
const AGENT = "cpus:64;mem:262144;disk:900000;gpus:8;cpus(eng):8;ports:[1000-1999,3000-3999,31000-32000]";

/** Nanoseconds for each of the `count` operations that one call of each function does. */
async function measure(count, candidates) {
  const bench = new Bench({ time: 300, iterations: 8, warmupIterations: 2, throws: true });
  for (const [name, run] of Object.entries(candidates)) bench.add(`${name} ns`, run);
  const tasks = await bench.run();
  return Object.fromEntries(tasks.map((task) => [task.name, (task.result.latency.p50 * 1e6) / count]));
}

let isBuilt = false;

/** The shipped kernel has no way in to its arithmetic alone, so this builds one that has. */
function optimisedKernel() {
  const file = "build/arithmetic.wasm";
  if (!isBuilt) execSync(`npm run --silent build:kernel -- test/support/arithmetic.ts --outFile ${file}`);
  isBuilt = true;
  return new KernelArithmetic(file);
}

const operands = (textOf) => Array.from({ length: BATCH }, (_, i) => textOf(i));

/** The kernel's time includes writing both operands to it, and reading the answer. */
function contains() {
  const tasks = operands((i) => `cpus:${1 + (i % 70)};mem:${1024 + i};ports:[${31_000 + i}-${31_001 + i}]`);
  const [agent, modelAgent] = [Resources.parse(AGENT), Bundle.parse(AGENT)];
  const pairs = tasks.map((task) => [agent, Resources.parse(task)]);
  const modelTasks = tasks.map((task) => Bundle.parse(task));
  const kernel = optimisedKernel();
  return measure(BATCH, {
    kernel: () => kernel.contains(pairs),
    Resources: () => pairs.map(([whole, part]) => whole.contains(part)),
    model: () => modelTasks.map((task) => modelAgent.contains(task)),
  });
}

function shrink() {
  const limits = operands((i) => `cpus:${1 + (i % 70)};mem:${1024 * (1 + (i % 300))}`);
  const [agent, modelAgent] = [Resources.parse(AGENT), Bundle.parse(AGENT)];
  const pairs = limits.map((limit) => [agent, Resources.parse(limit)]);
  const modelLimits = limits.map((limit) => parseLimits(limit));
  const kernel = optimisedKernel();
  return measure(BATCH, {
    kernel: () => kernel.shrink(pairs),
    Resources: () => pairs.map(([whole, limit]) => whole.shrink(limit)),
    model: () => modelLimits.map((limit) => modelAgent.shrinkToLimits(limit)),
  });
}

/** One agent goes round many roles: a cycle finds the first of them, and its grant moves that one to the back. */
function ordering() {
  const takeTurns = (allocator) => {
    allocator.addAgent({ id: "agent", resources: "cpus:1" });
    for (let i = 0; i < ROLES; i++) allocator.addFramework({ id: `framework-${i}`, roles: [`role${i}`] });
    return () => {
      for (let turn = 0; turn < 10; turn++) allocator.decline(allocator.allocate()[0].id, { refuseSeconds: 0 });
    };
  };
  return measure(10, { kernel: takeTurns(createAllocatorSync()), model: takeTurns(createReferenceAllocator()) });
}

export const primitives = { contains, shrink, ordering };

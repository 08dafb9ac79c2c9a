// What SIMD gains: the same work in the calling thread, on the kernel with its SIMD instructions and without.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { openAllocatorSync } from "../dist/engine/allocator/create.js";
import { DirectChannel } from "../dist/engine/kernel/direct-channel.js";
import { KernelInstance } from "../dist/engine/kernel/instance.js";
import { openSchedulerSync } from "../dist/engine/scheduler/create.js";
import { busyCluster } from "./scheduler-workloads.js";
import { measure, median } from "./timing.js";
import { workloads } from "./workloads.js";

const clock = () => 0;

/** Keeps a digest of every word that the kernel answers, and so of every decision. */
class WitnessedKernel extends KernelInstance {
  answers = createHash("sha1");

  run(onPart) {
    const witness = (length) => {
      this.answers.update(this.words.subarray(this.resultsAt, this.resultsAt + length));
      return length;
    };
    return witness(super.run((length) => onPart(witness(length))));
  }
}

/** "shipped" beside "on" shows what rebuilding alone does, and how noisy the machine is. */
async function buildModules() {
  const { rebuild } = await import("./without-simd.js");
  const shipped = readFileSync(new URL("../dist/engine/kernel/kernel.wasm", import.meta.url));
  const builds = { shipped, on: rebuild(shipped, { simd: true }), off: rebuild(shipped, { simd: false }) };
  return Object.entries(builds).map(([name, bytes]) => ({ name, module: new WebAssembly.Module(bytes) }));
}

let built;

async function compare(open, setUp, rounds) {
  const builds = await (built ??= buildModules());
  const runOn = (kernel) => measure(() => open(new DirectChannel(kernel)), setUp, 1);
  const digests = {};
  for (const { name, module } of builds) {
    const kernel = new WitnessedKernel(module);
    await runOn(kernel);
    digests[name] = kernel.answers.digest("hex");
  }
  if (new Set(Object.values(digests)).size > 1) throw new Error(`the builds disagree: ${JSON.stringify(digests)}`);

  const times = { shipped: [], on: [], off: [] };
  for (let round = 0; round < rounds; round++) {
    // They take turns to go first, so that none always pays for another's garbage.
    for (let turn = 0; turn < builds.length; turn++) {
      const { name, module } = builds[(round + turn) % builds.length];
      times[name].push((await runOn(new KernelInstance(module))).ms);
    }
  }
  const [shipped, on, off] = Object.values(times).map(median);
  return { "shipped ms": shipped, "SIMD on ms": on, "SIMD off ms": off, "off ÷ on": off / on };
}

const ofAllocator = (workload) => (scale) =>
  compare(
    (channel) => openAllocatorSync(channel, { clock }),
    (allocator) => workload(allocator, scale),
    21,
  );

const ofScheduler = (placement) => (scale) =>
  compare(
    (channel) => openSchedulerSync(channel, { ...busyCluster.options(scale, placement), clock }),
    (scheduler) => busyCluster.setUp(scheduler, scale),
    9,
  );

export const simdBenchmarks = Object.fromEntries([
  ...Object.entries(workloads).map(([name, workload]) => [`simd-${name}`, ofAllocator(workload)]),
  ...["spread", "best-fit"].map((placement) => [`simd-${placement}`, ofScheduler(placement)]),
]);

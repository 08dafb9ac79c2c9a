// node first-run-process.js WORKLOAD SCALE WAY: runs a workload as a script would, and then again until it is warm.
import { createAllocator } from "fairlot";
import { MANY_AT_ONCE, ONE_BY_ONE, workloads } from "./workloads.js";

const LATER_RUNS = 5;

const [name, scale, way] = process.argv.slice(2);
const runs = [];
while (runs.length <= LATER_RUNS) {
  const allocator = await createAllocator({ clock: () => 0 });
  const timed = await workloads[name](allocator, Number(scale), way === "many" ? MANY_AT_ONCE : ONE_BY_ONE);
  const start = performance.now();
  await timed();
  const end = performance.now();
  const { user, system } = process.cpuUsage();
  runs.push({ ms: end - start, scriptMs: end, scriptCpuMs: (user + system) / 1000 });
  await allocator.close();
}
console.log(JSON.stringify({ ...runs[0], warmMs: runs.at(-1).ms }));

// A new process's time from before its import to its first decision.
import { execFileSync } from "node:child_process";
import { median } from "./timing.js";

const RUNS = 15;

const decision = (entry, create) => `
  const allocator = await (await import("${entry}")).${create}();
  allocator.addAgent({ id: "a", resources: "cpus:1" });
  allocator.addFramework({ id: "f", roles: ["r"] });
  await allocator.allocate();`;

const SCRIPTS = {
  "on a worker, ms": decision("fairlot", "createAllocator"),
  "module by module, ms": decision(new URL("../dist/index.js", import.meta.url), "createAllocator"),
  "calling thread, ms": decision("fairlot", "createAllocatorSync"),
  "piscina alone, ms": `
    const { Piscina } = await import("piscina");
    await new Piscina({ filename: "node:os", name: "platform", minThreads: 1, maxThreads: 1, execArgv: [] }).run();`,
};

function time(script) {
  const timed = `const start = performance.now(); ${script} console.log(String(performance.now() - start));`;
  const options = { cwd: new URL("..", import.meta.url), encoding: "utf8" };
  return Number(execFileSync(process.execPath, ["--input-type=module", "--eval", timed], options));
}

export const startupBenchmarks = {
  startup() {
    const rounds = Array.from({ length: RUNS }, () => Object.values(SCRIPTS).map(time));
    const medianOf = (column) => median(rounds.map((round) => round[column]));
    return Object.fromEntries(Object.keys(SCRIPTS).map((name, column) => [name, medianOf(column)]));
  },
};

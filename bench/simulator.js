import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readTrace, sweep } from "fairlot/simulate";
import { measure } from "./timing.js";

const JOBS = 100_000;
const RUNS = 3;
const SWEEP_RUNS = 8;

/** About 80% of 256 processors, with the same jobs again every 10,007. */
function writeTrace(file, jobs) {
  appendFileSync(file, "; MaxProcs: 256\n");
  for (let first = 0; first < jobs; first += 10_000) {
    const rows = Array.from({ length: Math.min(10_000, jobs - first) }, (_, offset) => {
      const [id, draw] = [first + offset, ((first + offset) % 10_007) ** 2 % 10_007];
      const [cpus, seconds] = [2 ** (draw % 7), 60 + ((draw * 37) % 3600)];
      return `${id + 1} ${id * 165} -1 ${seconds} ${cpus} -1 -1 ${cpus} ${2 * seconds} -1 1 ${draw % 50} 1 -1 -1 -1 -1 -1\n`;
    });
    appendFileSync(file, rows.join(""));
  }
  return file;
}

async function withTraces(use) {
  const folder = mkdtempSync(join(tmpdir(), "fairlot-bench-"));
  try {
    return await use((jobs) => writeTrace(join(folder, `${jobs}.swf`), Math.round(jobs)));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** In a process of its own, for its peak memory. Reading the file is included. */
function replay(file) {
  const program = `import { readTrace, simulate } from "fairlot/simulate";
    const start = performance.now();
    await simulate({ scheduler: { backfill: true }, trace: readTrace(process.argv[1]) });
    console.log(JSON.stringify({ ms: performance.now() - start, mib: process.resourceUsage().maxRSS / 1024 }));`;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "--eval", program, file]));
}

export const simulatorBenchmarks = {
  replay: (scale) =>
    withTraces((traceOf) => {
      const [short, long] = [1, 10].map((times) => replay(traceOf(JOBS * scale * times)));
      const memory = { "peak MiB": short.mib, "×10 peak MiB": long.mib };
      return { ms: short.ms, "×10 ms": long.ms, "×10 costs": long.ms / short.ms, ...memory };
    }),
  sweep: (scale) =>
    withTraces(async (traceOf) => {
      const trace = readTrace(traceOf(JOBS * scale));
      const runs = Array.from({ length: SWEEP_RUNS }, (_, seed) => ({ scheduler: { backfill: true }, trace, seed }));
      const timeOn = async (threads) => (await measure(Object, () => () => sweep(runs, { threads }), RUNS)).ms;
      const [one, two] = [await timeOn(1), await timeOn(2)];
      return { "1 thread ms": one, "2 threads ms": two, gain: one / two };
    }),
};

import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { checkFields, checkList, checkWholeBetween, isRecord, mismatch } from "../checks.js";
import { FairlotError } from "../errors.js";
import { TraceFile } from "../files/traces/read-trace.js";
import { Resources } from "../resources/resources.js";
import { RUN_FIELDS, checkHooks, checkSimulateOptions } from "./options.js";
import type { Run, SimulationResult, SweepOptions } from "./types.js";
import type { Answer, Order } from "./worker.js";

const PROGRESS_MS = 100;
const MOST_THREADS = 1024;

/** Runs simulations side by side on a pool of workers. The results are in the order of the runs. */
export async function sweep(runs: readonly Run[], options: SweepOptions = {}): Promise<SimulationResult[]> {
  const { threads = availableParallelism(), onProgress, signal } = options;
  checkFields("the sweep's options", options, ["threads", "onProgress", "signal"]);
  checkHooks({ onProgress }, signal);
  const count = Math.min(
    checkWholeBetween("threads", threads, 1, MOST_THREADS),
    checkList("runs", runs, checkRun).length,
  );
  if (count === 0) return [];
  signal?.throwIfAborted();

  const progress = runs.map(() => new Float64Array(new SharedArrayBuffer(2 * Float64Array.BYTES_PER_ELEMENT)));
  const sum = (cell: number): number => progress.reduce((all, each) => all + (each[cell] ?? 0), 0);
  const report = (): void => onProgress?.({ jobs: sum(0), fraction: sum(1) / runs.length });
  const filename = new URL("worker.js", import.meta.url).href;
  const pool = new Piscina<Order, Answer>({ filename, minThreads: count, maxThreads: count, execArgv: [] });
  const timer = setInterval(report, PROGRESS_MS);
  const copies = new Map<unknown, unknown>();
  const start = async (run: Run, index: number): Promise<SimulationResult> => {
    const { trace } = run;
    const file = trace instanceof TraceFile ? { path: trace.path, summary: await trace.summary() } : undefined;
    const plain = cloneable({ ...run, trace: file ? [] : trace }, copies) as Run;
    const answer = await pool.run({ run: plain, file, progress: progress[index] ?? new Float64Array() });
    if ("result" in answer) return answer.result;
    throw new FairlotError(answer.code, answer.message);
  };
  let stop = (): void => undefined;
  const aborted = new Promise<never>((_, reject) => (stop = () => reject(signal?.reason as Error)));
  signal?.addEventListener("abort", stop);
  try {
    const results = await Promise.race([Promise.all(runs.map(start)), aborted]);
    report();
    return results;
  } finally {
    signal?.removeEventListener("abort", stop);
    clearInterval(timer);
    await pool.destroy();
  }
}

function checkRun(run: unknown): void {
  const { trace } = checkSimulateOptions(checkFields("a run", run, RUN_FIELDS));
  if (!Array.isArray(trace) && !(trace instanceof TraceFile))
    mismatch("a run's trace", "readTrace(path) or an array", trace);
}

/** A `Resources` would arrive empty. Runs mostly share their arrays, so each is copied once. */
function cloneable(value: unknown, copies: Map<unknown, unknown>): unknown {
  if (value instanceof Resources) return value.toString();
  if (typeof value === "function") mismatch("what a run has", "plain data", value);
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, cloneable(each, copies)]));
  if (!Array.isArray(value)) return value;
  if (!copies.has(value))
    copies.set(
      value,
      value.map((each) => cloneable(each, copies)),
    );
  return copies.get(value);
}

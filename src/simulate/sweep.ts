import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Piscina } from "piscina";
import { checkList, isRecord, mismatch } from "../engine/checks.js";
import { at, FairlotError } from "../engine/errors.js";
import { objectOf, wholeBetween } from "../engine/fields.js";
import { TraceFile } from "../files/traces/read-trace.js";
import { Resources } from "../engine/resources/resources.js";
import { PROGRESS_FIELDS, RUN_FIELDS } from "./options.js";
import type { Run, SimulationResult, SweepOptions } from "./types.js";
import type { WorkerReply, WorkerRequest } from "./worker.js";

const PROGRESS_MS = 100;
const MOST_THREADS = 1024;

const checkOptions = objectOf({ threads: wholeBetween(1, MOST_THREADS), ...PROGRESS_FIELDS });
const checkRunFields = objectOf(RUN_FIELDS);

/** Runs simulations side by side on a pool of workers. The results are in the order of the runs. */
export async function sweep(runs: readonly Run[], options: SweepOptions = {}): Promise<SimulationResult[]> {
  checkOptions("the sweep's options", options);
  const { threads = availableParallelism(), onProgress, signal } = options;
  const count = Math.min(threads, checkList("runs", runs, checkRun).length);
  signal?.throwIfAborted();
  if (count === 0) return [];
  const requests = await requestsOf(runs, signal);
  signal?.throwIfAborted();

  const sum = (cell: number): number => requests.reduce((all, { progress }) => all + (progress[cell] ?? 0), 0);
  const report = (): void => onProgress?.({ jobs: sum(0), fraction: sum(1) / runs.length });
  const filename = new URL("worker-entry.cjs", import.meta.url).href;
  const pool = new Piscina<WorkerRequest, WorkerReply>({
    filename,
    minThreads: count,
    maxThreads: count,
    execArgv: [],
  });
  const finish = async (request: WorkerRequest, index: number): Promise<SimulationResult> => {
    const reply = await pool.run(request);
    if ("result" in reply) return reply.result;
    const { code, message, path, figures } = reply;
    const cause = new FairlotError(code, message, { path, figures });
    throw new FairlotError(code, `runs[${index}]: ${message}`, { cause, path: [index, ...path], figures });
  };
  const over = new AbortController();
  try {
    const results = await Promise.race([Promise.all(requests.map(finish)), watch(report, signal, over.signal)]);
    signal?.throwIfAborted();
    report();
    return results;
  } finally {
    over.abort();
    await pool.destroy();
  }
}

/** Each file is checked once, here, and the workers read it for themselves. */
async function requestsOf(runs: readonly Run[], signal: AbortSignal | undefined): Promise<WorkerRequest[]> {
  const copies = new Map<unknown, unknown>();
  const requests: WorkerRequest[] = [];
  for (const run of runs) {
    const { trace } = run;
    const file =
      trace instanceof TraceFile ? { path: trace.path, summary: await trace.summary({ signal }) } : undefined;
    const progress = new Float64Array(new SharedArrayBuffer(2 * Float64Array.BYTES_PER_ELEMENT));
    const copy = at(requests.length, () => cloneable({ ...run, trace: file ? [] : trace }, copies));
    requests.push({ run: copy as Run, file, progress });
  }
  return requests;
}

/** Reports until the sweep is over. It rejects if the user's hook throws, or their signal aborts. */
async function watch(report: () => void, signal: AbortSignal | undefined, over: AbortSignal): Promise<never> {
  for (;;) {
    await sleep(PROGRESS_MS, undefined, { signal: over });
    signal?.throwIfAborted();
    report();
  }
}

function checkRun(run: unknown): void {
  const { trace } = checkRunFields("a run", run);
  if (!Array.isArray(trace) && !(trace instanceof TraceFile)) {
    mismatch("a run's trace", "readTrace(path) or an array", trace, { path: ["trace"] });
  }
}

/** A `Resources` would arrive empty. Runs mostly share their arrays, so each is copied once. */
function cloneable(value: unknown, copies: Map<unknown, unknown>): unknown {
  if (value instanceof Resources) return value.toString();
  if (typeof value === "function") mismatch("what a run has", "plain data", value);
  const copyOf = (key: string | number, item: unknown): unknown => at(key, () => cloneable(item, copies));
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyOf(key, item)]));
  if (!Array.isArray(value)) return value;
  const copy = copies.get(value) ?? value.map((item, index) => copyOf(index, item));
  copies.set(value, copy);
  return copy;
}

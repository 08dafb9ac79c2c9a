// A thread of a sweep.
import { FairlotError } from "../engine/errors.js";
import { TraceFile } from "../files/traces/read-trace.js";
import type { TraceJob, TraceSummary } from "../files/traces/types.js";
import { simulate } from "./simulate.js";
import type { Progress, Run, SimulationResult } from "./types.js";

export interface WorkerRequest {
  run: Run;
  /** In the place of the run's trace. */
  file: { path: string; summary: TraceSummary } | undefined;
  /** Shared memory for the run's jobs and fraction. */
  progress: Float64Array;
}

/** An error's class and code would not survive the way back. */
export type WorkerReply = { result: SimulationResult } | Pick<FairlotError, "code" | "message" | "path" | "figures">;

/** A fill holds all the jobs anyway, and its other seeds want the same ones. */
let lastRead: { path: string; jobs: TraceJob[] } | undefined;

export default async function runRequest({ run, file, progress }: WorkerRequest): Promise<WorkerReply> {
  const onProgress = ({ jobs, fraction = 0 }: Progress): void => progress.set([jobs, fraction]);
  try {
    let trace = file ? new TraceFile(file.path, file.summary.format, file.summary) : run.trace;
    if (file && run.fill !== undefined && run.agents) trace = await readAll(file.path, trace);
    return { result: await simulate({ ...run, trace, onProgress }) };
  } catch (error) {
    if (!(error instanceof FairlotError)) throw error;
    return { code: error.code, message: error.message, path: error.path, figures: error.figures };
  }
}

async function readAll(path: string, trace: Run["trace"]): Promise<TraceJob[]> {
  if (lastRead?.path === path) return lastRead.jobs;
  const jobs: TraceJob[] = [];
  for await (const job of trace) jobs.push(job);
  lastRead = { path, jobs };
  return jobs;
}

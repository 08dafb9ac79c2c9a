import { setTimeout as sleep } from "node:timers/promises";
import type { Warning } from "../../../engine/common/warning.js";
import { FairlotError } from "../../../engine/errors.js";
import { messageOf } from "../../../system/failures.js";
import { runProgram } from "../../../system/programs.js";
import type { PerfSample } from "../types.js";
import { parsePerfRows } from "./rows.js";

const ANSWER_SECONDS = 5;
const STAT = ["stat", "--all-cpus", "--field-separator", ",", "--log-fd", "1"];

export interface PerfSettings {
  events: readonly string[];
  intervalSeconds: number;
  durationSeconds: number;
  /** `checkPerf` finds it out. */
  hasForEachCgroup?: boolean;
}

export interface Sampled {
  readonly perfName: string | undefined;
  perfSample: PerfSample | undefined;
}

/** Throws unless perf is there, knows the events, and may count them on all cpus. */
export async function checkPerf(settings: PerfSettings): Promise<void> {
  const { events } = settings;
  const { stdout, failure, isMissing } = await runProgram("perf", ["--version"], ANSWER_SECONDS);
  if (isMissing) refuse("perf is not installed; install it (on Debian, linux-perf), or leave perfEvents out");
  if (failure !== undefined) refuse(`perf --version ${failure}`);
  const [major = NaN, minor = 0] = stdout.match(/\d+/g)?.map(Number) ?? [];
  // Every version from 3 on has cgroups.
  if (major < 3) refuse(`${stdout.trim()} is too old`);
  settings.hasForEachCgroup = major > 5 || (major === 5 && minor >= 10);
  const args = [...STAT, ...events.flatMap((event) => ["--event", event]), "--", "true"];
  const trial = await runProgram("perf", args, 2 * ANSWER_SECONDS);
  if (trial.failure !== undefined) refuse(`perf stat with ${events.join(", ")} ${trial.failure}`);
}

function refuse(problem: string): never {
  throw new FairlotError("PERF_UNAVAILABLE", `perfEvents cannot be counted: ${problem}`);
}

/** Samples the running tasks at each interval, until the signal says to stop. A failure leaves the last sample. */
export async function sampleForever(
  settings: PerfSettings,
  running: () => Iterable<Sampled>,
  warn: (warning: Warning) => void,
  signal: AbortSignal,
): Promise<void> {
  let hasWarned = false;
  while (!signal.aborted) {
    const next = sleep(settings.intervalSeconds * 1000, undefined, { signal, ref: false }).catch(() => undefined);
    const tasks = [...running()].filter(({ perfName }) => perfName !== undefined);
    const failure = tasks.length > 0 ? await sample(settings, tasks, signal).catch(messageOf) : undefined;
    // A task that ends as perf starts fails the whole run, which is no news.
    const isNews = failure !== undefined && tasks.every(({ perfName }) => perfName !== undefined);
    if (isNews && !hasWarned) warn({ code: "PERF_SAMPLE_FAILED", message: `perf ${failure}` });
    hasWarned = isNews;
    await next;
  }
}

async function sample(settings: PerfSettings, tasks: Sampled[], signal: AbortSignal): Promise<string | undefined> {
  const { events, durationSeconds } = settings;
  const cgroups = tasks.map(({ perfName = "" }) => perfName);
  // The Nth --cgroup goes to the Nth counter, and on a hybrid CPU one event has several. Older perfs know no such CPU.
  const counters = settings.hasForEachCgroup
    ? [...events.flatMap((event) => ["--event", event]), "--for-each-cgroup", cgroups.join(",")]
    : cgroups.flatMap((cgroup) => events.flatMap((event) => ["--event", event, "--cgroup", cgroup]));
  const args = [...STAT, ...counters, "--", "sleep", String(durationSeconds)];
  const startedAt = Date.now();
  const { stdout, failure } = await runProgram("perf", args, durationSeconds + 2 * ANSWER_SECONDS, signal);
  if (failure !== undefined) return signal.aborted ? undefined : failure;
  const byCgroup = parsePerfRows(stdout, events);
  for (const task of tasks) {
    const counts = byCgroup.get(task.perfName ?? "");
    if (counts) task.perfSample = { startedAt, durationSeconds, counts };
  }
  return undefined;
}

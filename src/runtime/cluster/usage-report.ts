import { compareText } from "../../engine/checks.js";
import { type UsageRecord, keys, toRecordChange } from "./records.js";
import type { Store } from "./store/store.js";
import type { Job } from "./types.js";
import { UsageTotals } from "./usage.js";

export interface UsageRow {
  user: string;
  queue: string;
  cpuHours: number;
  gpuHours: number;
}

/** From the first day to the last, both included. Tasks that still run count until now. */
export function usageBetween(store: Store, jobs: readonly Job[], from: string, to: string): UsageRow[] {
  const rows = new Map<string, UsageRow>();
  for (const { user, queue, days } of [...storedUsage(store), ...runningUsage(jobs)]) {
    const name = JSON.stringify([user, queue]);
    const row = rows.get(name) ?? { user, queue, cpuHours: 0, gpuHours: 0 };
    for (const [day, [cpuSeconds, gpuSeconds]] of Object.entries(days)) {
      if (day < from || day > to) continue;
      row.cpuHours += cpuSeconds / 3600;
      row.gpuHours += gpuSeconds / 3600;
      rows.set(name, row);
    }
  }
  return [...rows.values()].sort((a, b) => compareText(a.user, b.user) || compareText(a.queue, b.queue));
}

function storedUsage(store: Store): UsageRecord[] {
  const found: UsageRecord[] = [];
  const unfollow = store.follow(keys.usages, (changes) => {
    for (const { kind, value } of changes.map(toRecordChange)) if (kind === "usage" && value) found.push(value);
  });
  unfollow();
  return found;
}

function runningUsage(jobs: readonly Job[]): Iterable<UsageRecord> {
  const totals = new UsageTotals();
  const finishedAt = Date.now();
  for (const job of jobs) {
    if (job.state !== "JOB_RUNNING") continue;
    const { user, queue, resources, gpuShare, submittedAt } = job;
    const charge = { user, queue, submittedAt, cpus: resources.get("cpus"), gpus: gpuShare || resources.get("gpus") };
    for (const { state, startedAt } of job.tasks) {
      if (state === "TASK_RUNNING") totals.add(charge, { state, startedAt, finishedAt });
    }
  }
  return totals.records.values();
}

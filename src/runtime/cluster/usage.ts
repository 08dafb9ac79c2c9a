// What attempts have held, for how long, by user, queue and day. Days are UTC's, so that all servers agree on them.
import { createHash } from "node:crypto";
import { type UsageRecord, keys } from "./records.js";
import type { Attempt } from "./types.js";

const DAY_MS = 86_400_000;
/** Whatever an agent's clock says, an attempt's months must fit in one transaction. */
const LONGEST_MS = 5 * 365 * DAY_MS;

/** What each task of a job holds, and for whom. */
export interface Charge {
  user: string;
  queue: string;
  cpus: number;
  gpus: number;
  submittedAt: number;
}

/** Totals, by the key that they are stored under. A record is replaced and never changed, since a store may share it. */
export class UsageTotals {
  readonly records = new Map<string, UsageRecord>();

  /** Returns the keys that have changed. A `sign` of -1 takes the same call back. */
  add({ user, queue, cpus, gpus, submittedAt }: Charge, attempt: Attempt, sign = 1): string[] {
    const { state, startedAt, finishedAt } = attempt;
    if (startedAt === undefined || finishedAt === undefined) return [];
    // The end of a lost one is by the leader's clock, and its start by the agent's.
    const start = Math.max(startedAt, state === "TASK_LOST" ? submittedAt : 0, finishedAt - LONGEST_MS);
    const payer = createHash("sha256")
      .update(JSON.stringify([user, queue]))
      .digest("hex")
      .slice(0, 32);
    const changed = new Set<string>();
    for (let midnight = start - (start % DAY_MS); midnight < finishedAt && start < finishedAt; midnight += DAY_MS) {
      const seconds = (sign * (Math.min(finishedAt, midnight + DAY_MS) - Math.max(start, midnight))) / 1000;
      const day = dayOf(midnight);
      const key = keys.usage(day.slice(0, -3), payer);
      const days = { ...this.records.get(key)?.days };
      const [cpuSeconds, gpuSeconds] = days[day] ?? [0, 0];
      days[day] = [rounded(cpuSeconds + cpus * seconds), rounded(gpuSeconds + gpus * seconds)];
      this.records.set(key, { user, queue, days });
      changed.add(key);
    }
    return [...changed];
  }
}

/** As 2026-03-31. */
export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** Amounts are thousandths and times milliseconds, so this only removes the errors of floats. */
function rounded(seconds: number): number {
  return Math.round(seconds * 1e6) / 1e6;
}

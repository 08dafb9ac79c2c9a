import { setImmediate as nextTurn } from "node:timers/promises";
import type { Job, JobReason } from "../../runtime/cluster/index.js";

/** A job shows its placement only once that is stored, so a moment with nothing running proves nothing. */
const QUIET_MS = 200;

/** These can pass when another job is given up. */
const BEHIND_OTHERS: readonly JobReason["code"][] = [
  "WAITING_FOR_JOB",
  "ACTIVE_LIMIT",
  "KEPT_FOR_EARLIER",
  "HELD_FOR_EARLIER",
  "RESERVED_FOR_OTHERS",
  "PROMISED_TO_OTHERS",
];

interface Wait {
  job: Job;
  reasons: JobReason[];
}

/** Ends the jobs that would wait for ever. A cluster keeps them, in case it grows, but this one never does. */
export class UnschedulableJobs {
  /** Why each was given up. */
  readonly causes = new Map<Job, string>();
  #jobs: readonly Job[] = [];
  #changes = 0;
  #timer: NodeJS.Timeout | undefined;

  /** It never resolves, and rejects if a job cannot be ended. */
  async watch(jobs: readonly Job[]): Promise<never> {
    this.#jobs = jobs;
    const waits = await this.#waits();
    await this.#giveUp(waits.filter(({ reasons }) => reasons.some(({ code }) => code.startsWith("NEVER_FITS"))));
    return new Promise((_, reject) => {
      if (this.#jobs.length > 0) this.#timer = setTimeout(() => void this.#endStall().catch(reject), QUIET_MS);
    });
  }

  noteChange(): void {
    this.#changes++;
    this.#timer?.refresh();
  }

  close(): void {
    this.#jobs = [];
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  async #endStall(): Promise<void> {
    if (this.#jobs.some(({ state }) => state === "JOB_RUNNING")) return;
    const changes = this.#changes;
    const waits = await this.#waits();
    // On a busy machine, the timer can overtake a write.
    await nextTurn();
    if (this.#changes !== changes) return;
    if (waits.some(({ reasons }) => reasons.some(({ code }) => code === "RETRY_DELAY"))) return;
    const atFault = waits.filter(({ reasons }) => !reasons.every(({ code }) => BEHIND_OTHERS.includes(code)));
    await this.#giveUp(atFault.length > 0 ? atFault : waits);
  }

  #waits(): Promise<Wait[]> {
    const pending = this.#jobs.filter(({ state }) => state === "JOB_PENDING");
    return Promise.all(pending.map(async (job) => ({ job, reasons: await job.explain() })));
  }

  async #giveUp(waits: readonly Wait[]): Promise<void> {
    for (const { job, reasons } of waits) {
      this.causes.set(job, reasons.map(({ message }) => message).join("; ") || "it waits though nothing runs");
    }
    await Promise.all(waits.map(({ job }) => job.kill()));
  }
}

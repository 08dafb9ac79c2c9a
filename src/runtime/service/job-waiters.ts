import type { Job } from "../cluster/types.js";
import type { Log } from "./log.js";

/** Logs the ends of jobs, and wakes who waits for one. A job's own promise would keep each waiter that has left. */
export class JobWaiters {
  readonly #logged = new WeakSet<Job>();
  readonly #waiters = new Map<Job, Set<() => void>>();

  constructor(private readonly log: Log) {}

  /** The cluster's `onChange`. */
  readonly note = (job: Job): void => {
    if (job.finishedAt === undefined || this.#logged.has(job)) return;
    this.#logged.add(job);
    this.log.info({ jobId: job.id, user: job.user, queue: job.queue, state: job.state }, "job ended");
    for (const wake of this.#waiters.get(job) ?? []) wake();
  };

  /** Resolves when the job has ended, the time is up, or the signal is aborted. */
  async wait(job: Job, seconds: number, signal: AbortSignal): Promise<void> {
    if (job.finishedAt !== undefined || signal.aborted) return;
    const waiters = this.#waiters.get(job) ?? new Set();
    this.#waiters.set(job, waiters);
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", wake);
        waiters.delete(wake);
        if (waiters.size === 0) this.#waiters.delete(job);
        resolve();
      };
      const timer = setTimeout(wake, seconds * 1000);
      signal.addEventListener("abort", wake);
      waiters.add(wake);
    });
  }
}

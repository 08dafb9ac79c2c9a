import { FairlotError } from "../../../engine/errors.js";
import { Alarm } from "../../../system/alarm.js";
import { applicationOf, askOf } from "../job-request.js";
import { type LeaderScheduler, ALREADY_ACCEPTED } from "../job-scheduler.js";
import type { AgentRecord } from "../records.js";
import type { Attempt } from "../types.js";
import type { JobRun, PlacedTask } from "./job-run.js";
import { isFailure } from "./retries.js";

/**
 * Keeps the scheduler's applications in step with the jobs. One that is held, or waits for another, is left out while
 * nothing of it runs, or it would take one of its queue's `maxActiveApplications`, perhaps from the job that it waits for.
 */
export class Applications {
  readonly #entered = new Set<JobRun>();
  /** Of the jobs that wait for the end of a pause, or avoid agents. */
  readonly #alarms = new Map<JobRun, Alarm>();

  constructor(
    private readonly scheduler: LeaderScheduler,
    private readonly activeAgents: () => AgentRecord["info"][],
    private readonly schedule: () => void,
  ) {}

  /** Whether the scheduler has it afterwards. */
  review(run: JobRun): boolean {
    if (run.isBlocked && run.placements.size === 0) this.remove(run);
    else if (!this.#entered.has(run)) {
      this.scheduler.submit({ ...applicationOf(run.record.request, run.record.queue), ...ALREADY_ACCEPTED });
      this.#entered.add(run);
    }
    return this.#entered.has(run);
  }

  want(run: JobRun, count: number): void {
    if (!this.review(run)) return;
    const ask = askOf(run.record.request, count);
    this.scheduler.ask(run.id, [{ ...ask, constraints: run.avoidance.narrow(ask.constraints) }], ALREADY_ACCEPTED);
    const wakeAt = Math.min(run.delays.retryAt, run.avoidance.until);
    // A program that awaits its job must outlive the pause.
    if (wakeAt < Infinity && !this.#alarms.has(run)) this.#alarms.set(run, new Alarm(() => this.#wake(run), true));
    this.#alarms.get(run)?.set(wakeAt);
  }

  /** To its record's queue and priority. False if the scheduler lacks it, or the queue has since filled or stopped. */
  move(run: JobRun, defaultPriority: number): boolean {
    if (!this.#entered.has(run)) return false;
    const { queue, request } = run.record;
    try {
      this.scheduler.updateApplication(run.id, { queue, priority: request.priority ?? defaultPriority });
      return true;
    } catch (error) {
      if (error instanceof FairlotError && error.code !== "ENGINE_FAILED") return false;
      throw error;
    }
  }

  /** Call before the run hears of the end. */
  noteEnd({ run, agentId, assignment }: PlacedTask, report: Attempt): void {
    if (assignment.stop) return;
    if (isFailure(report)) run.avoidance.noteFailure(agentId);
    else if (report.state !== "TASK_FINISHED" || !run.avoidance.noteSuccess(agentId)) return;
    this.#reconsider(run);
  }

  /** Call when agents have come or gone, since a job must not avoid the only ones that are left. */
  noteAgents(): void {
    for (const run of this.#alarms.keys()) if (run.avoidance.hasStrikes) this.#reconsider(run);
  }

  close(): void {
    for (const alarm of this.#alarms.values()) alarm.clear();
  }

  /** Its containers go with it. */
  remove(run: JobRun): void {
    if (this.#entered.delete(run)) this.scheduler.finish(run.id);
    this.#alarms.get(run)?.clear();
    this.#alarms.delete(run);
  }

  #reconsider(run: JobRun): void {
    run.avoidance.review(run.record.request, this.activeAgents());
    run.ask();
  }

  #wake(run: JobRun): void {
    this.#reconsider(run);
    this.schedule();
  }
}

import { show } from "../../checks.js";
import type { Reason } from "../../engine/types.js";
import type { Warning } from "../../engine/warning.js";
import { FairlotError } from "../../errors.js";
import { createSchedulerSync } from "../../scheduler/create.js";
import type { SchedulerSettings } from "../../scheduler/option-types.js";
import type { SchedulerSync, WaitReasonCode } from "../../scheduler/types.js";
import { Alarm } from "../../system/alarm.js";
import { messageOf } from "../../system/failures.js";
import { askOf } from "../job-request.js";
import {
  type JobRecord,
  type JobRequest,
  type Outcome,
  type RecordChange,
  isLive,
  keys,
  toRecordChange,
} from "../records.js";
import { Outbox } from "../store/outbox.js";
import type { Change, Store } from "../store/store.js";
import type { Attempt } from "../types.js";
import { Fleet } from "./fleet.js";
import { type Control, JobRun, type Placement } from "./job-run.js";
import { leniently } from "./lenient.js";
import { Placements } from "./placements.js";
import { Pruner } from "./pruner.js";
import { type StoredJob, storedJobsIn } from "./stored-jobs.js";

/** What the scheduler calls a job's only ask. */
const ASK = 'ask "default"';

export interface ControlSettings {
  scheduler: SchedulerSettings;
  keepFinishedSeconds: number;
  /** How long an agent may be away before its tasks are lost. */
  agentGraceSeconds: number;
  warn: (warning: Warning) => void;
}

/**
 * The loop: it reads submissions and reports from the store, asks the scheduler, and writes assignments. It wakes for
 * a change or for a time that the scheduler names. Its kernel is in this thread, so that each step is atomic.
 */
export class Controller {
  readonly #settings: ControlSettings;
  readonly #scheduler: SchedulerSync;
  readonly #outbox: Outbox;
  readonly #placements: Placements;
  readonly #fleet: Fleet;
  readonly #pruner: Pruner;
  readonly #runs = new Map<string, JobRun>();
  /** Jobs that the scheduler has accepted, and that are on their way to the store. */
  readonly #admitted = new Set<string>();
  readonly #alarm = new Alarm(() => this.#schedule());
  #unfollow: (() => void) | undefined;

  readonly #control: Control = {
    send: (...group) => this.#outbox.send(...group),
    want: (run, count) => {
      const ask = (): void => this.#scheduler.ask(run.id, [askOf(run.record.request, count)]);
      try {
        ask();
      } catch {
        leniently(this.#scheduler, this.#settings.scheduler, ask);
      }
    },
    finish: (run, outcome) => {
      this.#scheduler.finish(run.id);
      this.#runs.delete(run.id);
      this.#conclude(run.id, outcome, [...run.tasks.keys()]);
    },
  };

  private constructor(store: Store, settings: ControlSettings) {
    const { warn, agentGraceSeconds, keepFinishedSeconds } = (this.#settings = settings);
    this.#scheduler = createSchedulerSync({ ...settings.scheduler, clock: Date.now, onWarning: warn });
    this.#outbox = new Outbox(store, warn);
    this.#placements = new Placements(this.#scheduler);
    this.#fleet = new Fleet(this.#scheduler, this.#placements, agentGraceSeconds, (id) => this.#giveUpOn(id));
    this.#pruner = new Pruner(this.#outbox, keepFinishedSeconds);
  }

  static async start(store: Store, settings: ControlSettings): Promise<Controller> {
    const controller = new Controller(store, settings);
    let hasResumed = false;
    const listener = (changes: readonly Change[]): void => {
      const records = changes.map(toRecordChange);
      if (hasResumed) for (const record of records) controller.#note(record);
      else controller.#resume(records);
      hasResumed = true;
      controller.#schedule();
    };
    try {
      controller.#unfollow = await store.follow("", listener);
    } catch (error) {
      await controller.close();
      throw error;
    }
    return controller;
  }

  /** Throws if the scheduler refuses the job, and else returns its queue. Call `withdraw` once it is stored, or not. */
  admit(request: JobRequest): string {
    this.#submit(request, request.queue);
    this.#admitted.add(request.id);
    return this.#scheduler.application(request.id).queue;
  }

  withdraw(jobId: string): void {
    if (this.#admitted.delete(jobId)) this.#scheduler.finish(jobId);
  }

  explain(jobId: string): Reason<WaitReasonCode>[] {
    if (!this.#runs.has(jobId)) return [];
    const reasons = this.#scheduler.explain(jobId);
    return reasons.map(({ code, message, agents }) => ({ code, message: message.replaceAll(ASK, "the job"), agents }));
  }

  async close(): Promise<void> {
    this.#unfollow?.();
    this.#alarm.clear();
    this.#fleet.close();
    this.#pruner.close();
    this.#runs.clear();
    this.#admitted.clear();
    await this.#outbox.close();
    this.#scheduler.close();
  }

  #submit(request: JobRequest, queue: string | undefined): void {
    const { id, user, priority } = request;
    this.#scheduler.submit({ id, queue, user, priority, asks: [askOf(request, 0)] });
  }

  /** Nothing is written until every job has been taken back. */
  #resume(records: RecordChange[]): void {
    const { open, ended } = storedJobsIn(records);
    const runs = leniently(this.#scheduler, this.#settings.scheduler, () => open.map((job) => this.#takeBack(job)));
    for (const { record, outcome, tasks } of ended)
      this.#pruner.add(record.request.id, outcome.finishedAt, [...tasks.keys()]);
    for (const { kind, owner, value } of records) {
      const run = kind === "assignment" && value && this.#runs.get(value.jobId);
      if (!run) continue;
      const placement = { run, agentId: owner, assignment: value };
      run.placements.set(value.index, placement);
      this.#placements.add(placement);
    }
    const replay = (...kinds: RecordChange["kind"][]): void => {
      for (const record of records) if (kinds.includes(record.kind)) this.#note(record);
    };
    replay("agent", "presence");
    replay("kill");
    for (const run of runs) if (!run.isKilled) run.begin();
    replay("report");
  }

  #takeBack({ record, tasks }: StoredJob): JobRun {
    const run = new JobRun(record, tasks, this.#control);
    try {
      this.#submit(record.request, record.queue);
    } catch (cause) {
      const message = `the stored job ${show(run.id)} has not ended, and needs its queue: ${messageOf(cause)}`;
      throw new FairlotError("INVALID_CONFIGURATION", message, { cause });
    }
    this.#runs.set(run.id, run);
    return run;
  }

  /** The other kinds are the controller's own writes. */
  #note({ kind, key, owner, item, value }: RecordChange): void {
    if (kind === "presence") this.#fleet.notePresence(owner, value !== undefined);
    if (value === undefined) return;
    if (kind === "job") this.#start(value);
    if (kind === "agent") this.#fleet.enter(value);
    if (kind === "kill") {
      const run = this.#runs.get(owner);
      if (run?.record.token === value) run.kill();
      else if (!run && !this.#pruner.has(owner)) this.#outbox.send({ key });
    }
    if (kind === "report") {
      const placement = this.#placements.find(owner, item);
      if (!placement) this.#outbox.send({ key });
      else if (isLive(value)) placement.run.noteStart(placement, value);
      else this.#end(placement, value);
    }
  }

  #start(record: JobRecord): void {
    const { request, queue } = record;
    try {
      if (!this.#admitted.delete(request.id)) this.#submit(request, queue);
    } catch (error) {
      this.#conclude(request.id, { state: "JOB_FAILED", message: messageOf(error), finishedAt: Date.now() }, []);
      return;
    }
    const run = new JobRun(record, new Map(), this.#control);
    this.#runs.set(run.id, run);
    run.begin();
  }

  #end(placement: Placement, report: Attempt): void {
    this.#placements.remove(placement);
    placement.run.noteEnd(placement, report);
  }

  #conclude(jobId: string, outcome: Outcome, indices: number[]): void {
    this.#outbox.send({ key: keys.outcome(jobId), value: outcome });
    this.#pruner.add(jobId, outcome.finishedAt, indices);
  }

  #giveUpOn(agentId: string): void {
    const message = `its agent ${show(agentId)} was away for too long`;
    const report = { state: "TASK_LOST", reason: "REASON_AGENT_LOST", message, finishedAt: Date.now() } as const;
    for (const placement of this.#placements.on(agentId)) this.#end(placement, report);
    this.#fleet.remove(agentId);
    this.#outbox.send({ key: keys.agent(agentId) });
    this.#schedule();
  }

  #schedule(): void {
    const { placed, preempted, nextAt = Infinity } = this.#scheduler.schedule();
    for (const container of placed) {
      const run = this.#runs.get(container.applicationId);
      if (run) this.#placements.add(run.place(container));
    }
    for (const { id } of preempted) {
      const placement = this.#placements.ofContainer(id);
      placement?.run.stop(placement, "preemption");
    }
    this.#alarm.set(nextAt);
  }
}

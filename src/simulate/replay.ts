import TinyQueue from "tinyqueue";
import type { TraceJob } from "../files/traces/types.js";
import type { Container } from "../engine/scheduler/types.js";
import { isCutShort } from "./cut-short.js";
import { type SimulatedCluster, toMs } from "./simulated-cluster.js";
import type { JobOutcome } from "./types.js";

const MOST_SHAPES_KNOWN = 10_000;
const NOT_PLACED = { code: "NOT_PLACED", message: "it still waited when nothing else was left to happen" };

/** A job that the scheduler has. */
interface LiveJob {
  applicationId: string;
  job: TraceJob;
  outcome: JobOutcome;
  /** The containers that have yet to run to their end. Masters are not among them, unless there is nothing else. */
  unfinished: number;
  waiting: number;
  /** The ask whose container lasts until the others have ended. */
  masterId: string | undefined;
  groups: Set<ContainerGroup>;
}

/** Containers of one ask that started together. */
interface ContainerGroup {
  live: LiveJob;
  sample: Container;
  ids: number[];
  startMs: number;
  endMs: number;
}

/** Backfill could do nothing without them. A master lasts as long as the rest takes, which is not known. */
function withEstimates(job: TraceJob): TraceJob {
  const estimateSeconds = job.durationSeconds;
  const asks = job.asks.map((ask) =>
    ask.master || ask.estimateSeconds !== undefined ? ask : { ...ask, estimateSeconds },
  );
  return { ...job, asks };
}

/** Moves the clock from event to event. It tells the scheduler what ends and arrives, and does as that decides. */
export class Replay {
  readonly #jobs = new Map<string, LiveJob>();
  readonly #endings = new TinyQueue<ContainerGroup>([], (a, b) => a.endMs - b.endMs);
  /** The kinds of job that are known to fit an empty cluster. */
  readonly #knownToFit = new Set<string>();
  #arrived: LiveJob[] = [];
  #submitted = 0;
  #wakeAtMs = Infinity;
  #needsSchedule = false;

  constructor(private readonly cluster: SimulatedCluster) {}

  /**
   * Does one step towards that time, and returns false once it is there. All that happens at one time comes before
   * that time's decision.
   */
  stepTowards(timeMs: number): boolean {
    const cluster = this.cluster;
    if (timeMs <= cluster.nowMs) return false;
    if (this.#needsSchedule) this.#decide();
    const nextEndMs = this.#endings.peek()?.endMs ?? Infinity;
    const nextMs = Math.min(timeMs, nextEndMs, this.#wakeAtMs);
    if (nextMs === Infinity) return false;
    cluster.nowMs = nextMs;
    this.#needsSchedule = true;
    for (let group = this.#endings.peek(); group && group.endMs <= nextMs; group = this.#endings.peek()) {
      this.#endings.pop();
      this.#end(group);
    }
    return true;
  }

  submit(job: TraceJob): void {
    const applicationId = String(this.#submitted++);
    const outcome = this.cluster.submit(applicationId, withEstimates(job));
    if (outcome.unplaced !== undefined) {
      this.cluster.metrics.recordJob(outcome, job.durationSeconds);
      return;
    }
    const waiting = job.asks.reduce((sum, { count = 1 }) => sum + count, 0);
    const master = waiting > 1 ? job.asks.find((ask) => ask.master) : undefined;
    const masterId = master && (master.id ?? "default");
    const unfinished = waiting - (master ? 1 : 0);
    const live: LiveJob = { applicationId, job, outcome, waiting, unfinished, masterId, groups: new Set() };
    this.#jobs.set(applicationId, live);
    this.#arrived.push(live);
    this.#needsSchedule = true;
    if (waiting === 0) this.#finish(live);
  }

  /** Call when nothing runs or is to come. It gives up the oldest job, which may let others run; false if there is none. */
  giveUpOne(): boolean {
    const [oldest] = this.#jobs.values();
    if (oldest) this.#finish(oldest, this.cluster.scheduler.explain(oldest.applicationId)[0] ?? NOT_PLACED);
    return oldest !== undefined;
  }

  #decide(): void {
    while (this.#needsSchedule) {
      const { scheduler, nowMs, originMs } = this.cluster;
      const decisions = scheduler.schedule();
      const { placed, preempted, nextAt = Infinity } = decisions;
      this.#needsSchedule = isCutShort(decisions, nowMs - originMs);
      this.#wakeAtMs = Math.max(Math.ceil(nextAt) + originMs, nowMs + 1);
      this.#start(placed);
      this.#preempt(preempted);
      for (const live of this.#arrived) if (live.waiting > 0) this.#giveUpIfNeverFits(live);
      this.#arrived = [];
    }
  }

  #start(placed: readonly Container[]): void {
    const { nowMs } = this.cluster;
    let group: ContainerGroup | undefined;
    for (const container of placed) {
      if (container.applicationId !== group?.sample.applicationId || container.askId !== group.sample.askId) {
        const live = this.#liveJobOf(container);
        const endMs = container.askId === live.masterId ? Infinity : nowMs + toMs(live.job.durationSeconds);
        live.groups.add((group = { live, sample: container, ids: [], startMs: nowMs, endMs }));
        live.outcome.startSeconds ??= nowMs / 1000;
        if (endMs < Infinity) this.#endings.push(group);
      }
      group.ids.push(container.id);
      group.live.waiting--;
    }
  }

  /** A victim loses its work, and starts again from the beginning. */
  #preempt(victims: readonly Container[]): void {
    const { scheduler, metrics, nowMs } = this.cluster;
    const ids = new Set(victims.map(({ id }) => id));
    for (const live of new Set(victims.map((victim) => this.#liveJobOf(victim)))) {
      for (const group of live.groups) {
        const lost = group.ids.filter((id) => ids.has(id));
        if (lost.length === 0) continue;
        group.ids = group.ids.filter((id) => !ids.has(id));
        this.#recordUse(group, lost.length);
        metrics.recordLoss(metrics.amountsOf(group.sample, lost.length), (nowMs - group.startMs) / 1000);
        for (const id of lost) scheduler.release(id);
        scheduler.ask(live.applicationId, [{ id: group.sample.askId, count: lost.length }], { add: true });
        live.waiting += lost.length;
        live.outcome.preemptions += lost.length;
      }
      this.#needsSchedule = true;
    }
  }

  #end(group: ContainerGroup): void {
    const { live, ids } = group;
    if (!live.groups.has(group)) return;
    if ((live.unfinished -= ids.length) === 0) {
      this.#finish(live);
      return;
    }
    live.groups.delete(group);
    this.#recordUse(group, ids.length);
    for (const id of ids) this.cluster.scheduler.release(id);
  }

  #finish(live: LiveJob, reason?: { code: string; message: string }): void {
    const { scheduler, metrics, nowMs } = this.cluster;
    for (const group of live.groups) this.#recordUse(group, group.ids.length);
    live.groups.clear();
    scheduler.finish(live.applicationId);
    this.#jobs.delete(live.applicationId);
    this.#needsSchedule = true;
    if (reason) this.cluster.recordUnplaced(live.outcome, reason);
    else live.outcome.endSeconds = nowMs / 1000;
    metrics.recordJob(live.outcome, live.job.durationSeconds);
  }

  /** It would stay for good, and count against its queue's limits. Asking reads every agent, so each kind is asked about once. */
  #giveUpIfNeverFits(live: LiveJob): void {
    const { queue, user } = live.outcome;
    const kind = JSON.stringify([queue, user, live.job.asks.map((ask) => ({ ...ask, estimateSeconds: 0 }))]);
    if (this.#knownToFit.has(kind)) return;
    const reason = this.cluster.scheduler.explain(live.applicationId).find(({ code }) => code.startsWith("NEVER_FITS"));
    if (this.#knownToFit.size >= MOST_SHAPES_KNOWN) this.#knownToFit.clear();
    if (reason) this.#finish(live, reason);
    else this.#knownToFit.add(kind);
  }

  #recordUse({ live, sample, startMs }: ContainerGroup, count: number): void {
    const { metrics, nowMs } = this.cluster;
    if (count > 0)
      metrics.recordUse(live.outcome.queue, metrics.amountsOf(sample, count), startMs / 1000, nowMs / 1000);
  }

  #liveJobOf({ applicationId }: Container): LiveJob {
    const live = this.#jobs.get(applicationId);
    if (!live) throw new Error(`the scheduler named the unknown application ${applicationId}`);
    return live;
  }
}

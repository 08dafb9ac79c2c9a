import TinyQueue from "tinyqueue";
import type { TraceJob } from "../files/traces/types.js";
import type { Container } from "../engine/scheduler/types.js";
import { isCutShort } from "./cut-short.js";
import { type Stage, toMs } from "./stage.js";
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
  spells: Set<Spell>;
}

/** Containers of one ask that started together. */
interface Spell {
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
  readonly #stage: Stage;
  readonly #jobs = new Map<string, LiveJob>();
  readonly #endings = new TinyQueue<Spell>([], (a, b) => a.endMs - b.endMs);
  /** The kinds of job that are known to fit an empty cluster. */
  readonly #viable = new Set<string>();
  #arrived: LiveJob[] = [];
  #submitted = 0;
  #wakeAtMs = Infinity;
  #isUndecided = false;

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  /**
   * Does one step towards that time, and returns false once it is there. All that happens at one time comes before
   * that time's decision.
   */
  stepTowards(timeMs: number): boolean {
    const stage = this.#stage;
    if (timeMs <= stage.nowMs) return false;
    if (this.#isUndecided) this.#decide();
    const nextEndMs = this.#endings.peek()?.endMs ?? Infinity;
    const nextMs = Math.min(timeMs, nextEndMs, this.#wakeAtMs);
    if (nextMs === Infinity) return false;
    stage.nowMs = nextMs;
    this.#isUndecided = true;
    for (let spell = this.#endings.peek(); spell && spell.endMs <= nextMs; spell = this.#endings.peek()) {
      this.#endings.pop();
      this.#end(spell);
    }
    return true;
  }

  submit(job: TraceJob): void {
    const applicationId = String(this.#submitted++);
    const outcome = this.#stage.submit(applicationId, withEstimates(job));
    if (outcome.unplaced !== undefined) {
      this.#stage.tally.noteJob(outcome, job.durationSeconds);
      return;
    }
    const waiting = job.asks.reduce((sum, { count = 1 }) => sum + count, 0);
    const master = waiting > 1 ? job.asks.find((ask) => ask.master) : undefined;
    const masterId = master && (master.id ?? "default");
    const live = {
      applicationId,
      job,
      outcome,
      waiting,
      unfinished: waiting - (master ? 1 : 0),
      masterId,
      spells: new Set<Spell>(),
    };
    this.#jobs.set(applicationId, live);
    this.#arrived.push(live);
    this.#isUndecided = true;
    if (waiting === 0) this.#finish(live);
  }

  /** Call when nothing runs or is to come. It gives up the oldest job, which may let others run; false if there is none. */
  giveUpOne(): boolean {
    const [oldest] = this.#jobs.values();
    if (oldest) this.#finish(oldest, this.#stage.scheduler.explain(oldest.applicationId)[0] ?? NOT_PLACED);
    return oldest !== undefined;
  }

  #decide(): void {
    while (this.#isUndecided) {
      const { scheduler, nowMs, originMs } = this.#stage;
      const decisions = scheduler.schedule();
      const { placed, preempted, nextAt = Infinity } = decisions;
      this.#isUndecided = isCutShort(decisions, nowMs - originMs);
      this.#wakeAtMs = Math.max(Math.ceil(nextAt) + originMs, nowMs + 1);
      this.#start(placed);
      this.#preempt(preempted);
      for (const live of this.#arrived) if (live.waiting > 0) this.#giveUpIfHopeless(live);
      this.#arrived = [];
    }
  }

  #start(placed: readonly Container[]): void {
    const { nowMs } = this.#stage;
    let spell: Spell | undefined;
    for (const container of placed) {
      if (container.applicationId !== spell?.sample.applicationId || container.askId !== spell.sample.askId) {
        const live = this.#liveJobOf(container);
        const endMs = container.askId === live.masterId ? Infinity : nowMs + toMs(live.job.durationSeconds);
        live.spells.add((spell = { live, sample: container, ids: [], startMs: nowMs, endMs }));
        live.outcome.startSeconds ??= nowMs / 1000;
        if (endMs < Infinity) this.#endings.push(spell);
      }
      spell.ids.push(container.id);
      spell.live.waiting--;
    }
  }

  /** A victim loses its work, and starts again from the beginning. */
  #preempt(victims: readonly Container[]): void {
    const { scheduler } = this.#stage;
    const ids = new Set(victims.map(({ id }) => id));
    for (const live of new Set(victims.map((victim) => this.#liveJobOf(victim)))) {
      for (const spell of live.spells) {
        const lost = spell.ids.filter((id) => ids.has(id));
        if (lost.length === 0) continue;
        spell.ids = spell.ids.filter((id) => !ids.has(id));
        this.#noteUse(spell, lost.length);
        for (const id of lost) scheduler.release(id);
        scheduler.ask(live.applicationId, [{ id: spell.sample.askId, count: lost.length }], { add: true });
        live.waiting += lost.length;
        live.outcome.preemptions += lost.length;
      }
      this.#isUndecided = true;
    }
  }

  #end(spell: Spell): void {
    const { live, ids } = spell;
    if (!live.spells.has(spell)) return;
    if ((live.unfinished -= ids.length) === 0) {
      this.#finish(live);
      return;
    }
    live.spells.delete(spell);
    this.#noteUse(spell, ids.length);
    for (const id of ids) this.#stage.scheduler.release(id);
  }

  #finish(live: LiveJob, reason?: { code: string; message: string }): void {
    const { scheduler, tally, nowMs } = this.#stage;
    for (const spell of live.spells) this.#noteUse(spell, spell.ids.length);
    live.spells.clear();
    scheduler.finish(live.applicationId);
    this.#jobs.delete(live.applicationId);
    this.#isUndecided = true;
    if (reason) this.#stage.noteUnplaced(live.outcome, reason);
    else live.outcome.endSeconds = nowMs / 1000;
    tally.noteJob(live.outcome, live.job.durationSeconds);
  }

  /** It would stay for good, and count against its queue's limits. Asking reads every agent, so each kind is asked about once. */
  #giveUpIfHopeless(live: LiveJob): void {
    const { queue, user } = live.outcome;
    const kind = JSON.stringify([queue, user, live.job.asks.map((ask) => ({ ...ask, estimateSeconds: 0 }))]);
    if (this.#viable.has(kind)) return;
    const reason = this.#stage.scheduler.explain(live.applicationId).find(({ code }) => code.startsWith("NEVER_FITS"));
    if (this.#viable.size >= MOST_SHAPES_KNOWN) this.#viable.clear();
    if (reason) this.#finish(live, reason);
    else this.#viable.add(kind);
  }

  #noteUse({ live, sample, startMs }: Spell, count: number): void {
    const { tally, nowMs } = this.#stage;
    if (count > 0) tally.noteUse(live.outcome.queue, tally.amountsOf(sample, count), startMs / 1000, nowMs / 1000);
  }

  #liveJobOf({ applicationId }: Container): LiveJob {
    const live = this.#jobs.get(applicationId);
    if (!live) throw new Error(`the scheduler named the unknown application ${applicationId}`);
    return live;
  }
}

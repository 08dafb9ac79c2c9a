import { show } from "../engine/checks.js";
import type { AgentSpec } from "../engine/common/types.js";
import { FairlotError } from "../engine/errors.js";
import * as wire from "../engine/generated/scheduler.js";
import { onNextTurn } from "../engine/platform.js";
import type { SchedulerLink } from "../engine/scheduler/link.js";
import { REASONS } from "../engine/scheduler/reasons.js";
import type { Container, SchedulerSync, WaitReason, WaitReasonCode } from "../engine/scheduler/types.js";
import { Alarm } from "./alarm.js";
import { type Flow, Waiter } from "./flow.js";
import { Flows } from "./flows.js";
import { Grants } from "./grants.js";
import { Grant, type Work, leaseOf } from "./lease.js";
import { Pacer } from "./pacer.js";
import { awaitsAgents, isHopeless, neverFits } from "./prospects.js";
import { takeBack } from "./rejoining.js";
import { keyOf } from "./request.js";
import { Rounds } from "./rounds.js";
import type { DispatchRequest, Lease } from "./types.js";

const SWEEP_MS = 1000;

interface Decided {
  placed: Container[];
  preempted: Container[];
  /** By the engine's clock, or Infinity. */
  nextAt: number;
}

function toDecisions({ preempted, nextAt }: wire.ScheduleResult, placed: Container[]): Decided {
  return { placed, preempted, nextAt };
}

function toCodes({ findings }: { findings: wire.Finding[] }): WaitReasonCode[] {
  return findings.map(({ wait }) => REASONS[wait as keyof typeof REASONS][0]);
}

/**
 * Requests and releases are only noted. A step then tells the scheduler all of them, and hands out what it places. Users'
 * code runs in none of this but the listeners of signals, which are called last.
 */
export class Loop {
  readonly #scheduler: SchedulerSync;
  readonly #link: SchedulerLink;
  readonly #longestSleepMs: number;
  readonly #pacer = new Pacer(() => this.#guarded(this.#step));
  readonly #alarm = new Alarm(this.#pacer.wake, { keepsAlive: true });
  readonly #sweeper = new Alarm(() => this.#guarded(this.#sweep), { keepsAlive: false });
  readonly #rounds = new Rounds();
  readonly #flows: Flows;
  readonly #grants = new Grants();
  /** The containers whose release the scheduler is yet to be told of. */
  #released: number[] = [];
  /** Those on removed agents, whose work has yet to let go. */
  readonly #lost = new Set<Grant>();
  /** Flows that may never fit. Only those that a step leaves waiting are looked into. */
  readonly #doubted = new Set<Flow>();
  #isReviewDue = false;
  #wasContended = false;
  /** Whether any request since the line was last empty has had a signal. */
  #awaitsSignal = false;
  #end: { reason: unknown } | undefined;

  constructor(scheduler: SchedulerSync, link: SchedulerLink, longestSleepMs: number) {
    this.#scheduler = scheduler;
    this.#link = link;
    this.#longestSleepMs = longestSleepMs;
    this.#flows = new Flows(scheduler, link, this.#pacer.wake);
    // The scheduler counts turns from the first report on, which must come before any application.
    this.#flush();
  }

  get waiting(): number {
    return this.#flows.waiting;
  }

  get running(): number {
    return this.#grants.all.length;
  }

  /** Throws if the request is refused. One with work gets what `perform` takes. */
  enqueue(request: DispatchRequest): Promise<Lease>;
  enqueue(request: DispatchRequest, work: Work): Promise<Grant>;
  enqueue(request: DispatchRequest, work?: Work): Promise<Grant | Lease> {
    this.#checkOpen();
    const key = keyOf(request);
    const { signal, waitForever = false } = request;
    if (signal?.aborted) throw signal.reason;
    const flow = this.#admit(key, request);
    if (signal) this.#awaitsSignal = true;
    if (!flow.isViable && !waitForever) this.#doubted.add(flow);
    return new Promise((resolve, reject) => flow.join(new Waiter(flow, signal, waitForever, work, resolve, reject)));
  }

  explain(key: readonly unknown[]): WaitReason[] {
    this.#guarded(this.#step);
    this.#checkOpen();
    const flow = this.#flows.find(key);
    return flow?.waiting ? this.#scheduler.explain(flow.applicationId) : [];
  }

  /** Makes a user's call of the scheduler, which sees only the requests and leases that there are. */
  look<Result>(call: () => Result): Result {
    this.#guarded(this.#settle);
    this.#checkOpen();
    // It may find the engine failed, move a clock on, or have dropped what kept another flow from being active.
    this.#pacer.wake();
    return call();
  }

  noteSettingsChanged(): void {
    this.#flows.noteSettingsChanged();
    this.#reviewSoon();
  }

  /** An agent that comes back under its old id has no room where work still runs. */
  noteAgentJoined(agent: AgentSpec): void {
    const back = [...this.#lost].filter(({ container }) => container.agentId === agent.id);
    for (const grant of back) this.#lost.delete(grant);
    if (back.length > 0)
      takeBack(
        this.#scheduler,
        agent,
        back.map(({ container }) => container),
      );
    this.#reviewSoon();
  }

  noteAgentRemoved(agentId: string, containerIds: readonly number[]): void {
    const lost = this.#grants.ofContainers(containerIds);
    for (const grant of lost) this.#lost.add(grant);
    for (const grant of lost) grant.abort(new FairlotError("AGENT_REMOVED", `agent ${show(agentId)} was removed`));
  }

  close(): void {
    this.#shut(new FairlotError("CLOSED", "this dispatcher is closed; create a new one"));
  }

  #checkOpen(): void {
    if (this.#end) throw this.#end.reason;
  }

  #admit(key: readonly unknown[], request: DispatchRequest): Flow {
    try {
      return this.#flows.admit(key, request);
    } catch (error) {
      // If the engine has failed, the step finds that.
      this.#pacer.wake();
      throw error;
    }
  }

  /** After a failure of the engine or the clock, the books cannot be trusted. */
  #guarded(action: () => void): void {
    if (this.#end) return;
    try {
      action();
    } catch (error) {
      this.#shut(error);
    }
  }

  #shut(reason: unknown): void {
    if (this.#end) return;
    this.#end = { reason };
    this.#alarm.clear();
    this.#sweeper.clear();
    for (const flow of this.#flows.all()) for (const waiter of flow.waiters()) waiter.abort(reason);
    this.#scheduler.close();
  }

  readonly #step = (): void => {
    const now = this.#flush();
    const { placed, preempted, nextAt } = wire.schedule(this.#link, { now }, toDecisions) as Decided;
    for (const container of placed) this.#grant(container);
    if (!this.#wasContended) this.#rounds.begin(now);
    this.#rounds.noteStarts(placed.length);
    if (this.#doubted.size > 0) this.#resolveDoubts(now);
    this.#wasContended = this.waiting > 0;
    this.#setAlarms(now, nextAt);
    if (preempted.length > 0) this.#preempt(preempted);
  };

  #preempt(victims: readonly Container[]): void {
    for (const grant of this.#grants.ofContainers(victims.map(({ id }) => id))) {
      const message = `the room on agent ${show(grant.container.agentId)} is needed for another queue's guarantee; stop, and release it`;
      grant.abort(new FairlotError("PREEMPTED", message));
    }
  }

  /** Returns the engine's time. */
  #flush(): number {
    this.#link.channel.checkOpen();
    const now = this.#link.clock.now();
    const containerIds = this.#released;
    const released = containerIds.length;
    const rounds = this.#wasContended && released > 0 ? this.#rounds.take(now, released + this.running) : 0;
    this.#released = [];
    if (rounds > 0) for (const { container } of this.#grants.all) containerIds.push(container.id);
    const flows = this.#flows.takeChanged(now);
    wire.reportChanges(this.#link, { now, rounds, released, containerIds, flows });
    this.#flows.dropUnwanted();
    return now;
  }

  #grant(container: Container): void {
    const flow = this.#flows.ofApplication(container.applicationId);
    const waiter = flow.serve();
    const grant = new Grant(flow, container, waiter.signal, waiter.work, this.#noteReleased);
    this.#flows.waiting--;
    this.#grants.add(grant);
    waiter.resolve(grant.work ? grant : leaseOf(grant));
  }

  readonly #noteReleased = (grant: Grant): void => {
    this.#released.push(grant.container.id);
    this.#grants.remove(grant);
    if (this.#lost.size > 0) this.#lost.delete(grant);
    this.#flows.noteEnded(grant.flow);
    this.#pacer.wake();
  };

  #resolveDoubts(now: number): void {
    for (const flow of this.#doubted) {
      if (flow.isViable || flow.waiting === 0) continue;
      const { applicationId } = flow;
      // Most only lack room, and putting that into words would cost more than their requests do.
      const codes = wire.explain(this.#link, { now, applicationId }, toCodes) as WaitReasonCode[];
      if (awaitsAgents(codes)) continue;
      flow.isViable = !isHopeless(codes);
      if (flow.isViable) continue;
      const error = neverFits(this.#scheduler.explain(applicationId));
      for (const waiter of flow.waiters()) if (!waiter.waitsForever) waiter.abort(error);
    }
    this.#doubted.clear();
  }

  /** Not in this turn of the event loop, so that an agent can be replaced by two awaited calls. */
  #reviewSoon(): void {
    if (this.#isReviewDue) return;
    this.#isReviewDue = true;
    onNextTurn(() => {
      this.#isReviewDue = false;
      for (const flow of this.#flows.all()) if (!flow.isViable) this.#doubted.add(flow);
      this.#pacer.wake();
    });
  }

  #setAlarms(now: number, nextAt: number): void {
    if (this.waiting === 0) this.#awaitsSignal = false;
    // Node does not stay alive for an `AbortSignal.timeout`, so the alarm does.
    const at = this.#awaitsSignal ? Math.min(nextAt, Number.MAX_VALUE) : nextAt;
    if (at === Infinity || this.waiting === 0) this.#alarm.clear();
    else this.#alarm.set(at, Math.min(Math.max(at - now, 0), this.#longestSleepMs));
    if (this.#flows.hasIdle) this.#sweeper.set(0, SWEEP_MS);
  }

  readonly #sweep = (): void => {
    this.#flush();
    this.#flows.sweep();
    this.#pacer.wake();
  };

  readonly #settle = (): void => {
    this.#flush();
    this.#flows.dropIdle();
  };
}

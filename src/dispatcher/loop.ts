import { show } from "../engine/checks.js";
import { FairlotError } from "../engine/errors.js";
import * as wire from "../engine/generated/scheduler.js";
import { onNextTurn } from "../engine/platform.js";
import type { SchedulerLink } from "../engine/scheduler/link.js";
import type { Container, SchedulerSync, WaitReason } from "../engine/scheduler/types.js";
import { Alarm } from "./alarm.js";
import { type Flow, Waiter } from "./flow.js";
import { Flows } from "./flows.js";
import { Grant, GrantedLease } from "./lease.js";
import { Pacer } from "./pacer.js";
import { awaitsAgents, whyNever } from "./prospects.js";
import { keyOf } from "./request.js";
import { Rounds } from "./rounds.js";
import type { DispatchRequest, Lease } from "./types.js";

const SWEEP_MS = 1000;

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
  /** By container, until the scheduler has been told of the release. */
  readonly #grants = new Map<number, Grant>();
  #released: number[] = [];
  /** The containers of removed agents whose work has yet to let go. */
  readonly #lost = new Set<number>();
  /** Flows that may never fit. Only those that a step leaves waiting are looked into. */
  readonly #doubted = new Set<Flow>();
  #isReviewDue = false;
  #wasContended = false;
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
    return this.#grants.size - this.#released.length;
  }

  /** Throws if the request is refused. */
  enqueue(request: DispatchRequest): Promise<Lease> {
    this.#checkOpen();
    const key = keyOf(request);
    const { signal, waitForever = false } = request;
    if (signal?.aborted) throw signal.reason;
    const flow = this.#admit(key, request);
    if (!flow.isViable && !waitForever) this.#doubted.add(flow);
    return new Promise((resolve, reject) => flow.join(new Waiter(flow, signal, waitForever, resolve, reject)));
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
    for (const flow of this.#flows.all()) flow.isAccepted = flow.isViable = false;
    this.#reviewSoon();
  }

  /** An agent that comes back under its old id has no room where work still runs. */
  noteAgentJoined(agentId: string): void {
    for (const id of this.#lost) {
      const container = this.#grants.get(id)?.container;
      if (container?.agentId === agentId && this.#adopt(container)) this.#lost.delete(id);
    }
    this.#reviewSoon();
  }

  noteAgentRemoved(agentId: string, containerIds: readonly number[]): void {
    for (const id of containerIds) this.#lost.add(id);
    for (const id of containerIds) {
      this.#grants.get(id)?.abort(new FairlotError("AGENT_REMOVED", `agent ${show(agentId)} was removed`));
    }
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
    const { placed, preempted, nextAt } = this.#scheduler.schedule();
    for (const container of placed) this.#grant(container);
    if (!this.#wasContended) this.#rounds.begin(now);
    this.#rounds.noteStarts(placed.length);
    if (this.#doubted.size > 0) this.#resolveDoubts();
    this.#wasContended = this.waiting > 0;
    this.#setAlarms(now, nextAt);
    for (const { id, agentId } of preempted) {
      const message = `the room on agent ${show(agentId)} is needed for another queue's guarantee; stop, and release it`;
      this.#grants.get(id)?.abort(new FairlotError("PREEMPTED", message));
    }
  };

  /** Returns the engine's time. */
  #flush(): number {
    this.#link.channel.checkOpen();
    const now = this.#link.clock.now();
    const containerIds = this.#released;
    const released = containerIds.length;
    const rounds = this.#wasContended && released > 0 ? this.#rounds.take(now, this.#grants.size) : 0;
    this.#released = [];
    for (const id of containerIds) this.#grants.delete(id);
    if (this.#lost.size > 0) for (const id of containerIds) this.#lost.delete(id);
    if (rounds > 0 && this.#grants.size > 0) for (const id of this.#grants.keys()) containerIds.push(id);
    const flows = this.#flows.takeChanged(now);
    void wire.reportChanges(this.#link, { now, rounds, released, containerIds, flows });
    this.#flows.dropUnwanted();
    return now;
  }

  #grant(container: Container): void {
    const flow = this.#flows.ofApplication(container.applicationId);
    const waiter = flow.serve();
    const grant = new Grant(flow, container, waiter.signal, this.#noteReleased);
    this.#flows.waiting--;
    this.#grants.set(container.id, grant);
    waiter.resolve(new GrantedLease(grant));
  }

  readonly #noteReleased = (grant: Grant): void => {
    this.#released.push(grant.container.id);
    this.#flows.noteEnded(grant.flow);
    this.#pacer.wake();
  };

  #resolveDoubts(): void {
    for (const flow of this.#doubted) {
      if (flow.isViable || flow.waiting === 0) continue;
      const reasons = this.#scheduler.explain(flow.applicationId);
      if (reasons.some(({ code }) => code === "ACTIVE_LIMIT")) this.#stopLingering();
      if (awaitsAgents(reasons)) continue;
      const error = whyNever(reasons);
      flow.isViable = !error;
      if (error) for (const waiter of flow.waiters()) if (!waiter.waitsForever) waiter.abort(error);
    }
    this.#doubted.clear();
  }

  #stopLingering(): void {
    this.#flows.mayLinger = false;
    this.#pacer.wake();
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

  #setAlarms(now: number, nextAt: number | undefined): void {
    if (nextAt === undefined || this.waiting === 0) this.#alarm.clear();
    else this.#alarm.set(nextAt, Math.min(nextAt - this.#link.clock.toUserTime(now), this.#longestSleepMs));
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

  /** False if the agent has come back too small for it. */
  #adopt(container: Container): boolean {
    try {
      this.#scheduler.adopt(container);
      return true;
    } catch (error) {
      if (error instanceof FairlotError && error.code === "INSUFFICIENT_RESOURCES") return false;
      throw error;
    }
  }
}

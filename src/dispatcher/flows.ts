import { FairlotError } from "../engine/errors.js";
import * as wire from "../engine/generated/scheduler.js";
import { checkAsk } from "../engine/scheduler/asks.js";
import type { SchedulerLink } from "../engine/scheduler/link.js";
import type { SchedulerSync } from "../engine/scheduler/types.js";
import { Flow } from "./flow.js";
import { allowsLingering } from "./lingering.js";
import { PathMap } from "./path-map.js";
import { askOf } from "./request.js";
import type { DispatchRequest } from "./types.js";

/** Beyond this many flows, none stays while it is idle. */
const MOST_LINGERING = 20_000;

function isOverLimit(error: unknown): boolean {
  return error instanceof FairlotError && error.code === "LIMIT_EXCEEDED";
}

/** What a request prefers for its one container, the ask prefers for all. */
function preferenceOf({ agents, racks }: wire.GivenPlaces, count: number): wire.GivenPlaces {
  const scale = (counts: Readonly<Record<string, number>>): Record<string, number> =>
    Object.fromEntries(Object.entries(counts).map(([place, each]) => [place, Math.min(each, 1) * count]));
  return { agents: scale(agents), racks: scale(racks) };
}

/**
 * The flows, and their applications. An idle one lingers for a while: a tenant that sends one request at a time would
 * otherwise pay for an application with each.
 */
export class Flows {
  /** How many requests wait in all. */
  waiting = 0;
  /** Undefined from a change of the settings until it is next needed. */
  #mayLinger: boolean | undefined;
  readonly #byKey = new PathMap<Flow>();
  readonly #byApplication = new Map<string, Flow>();
  /** Those whose counts the scheduler may not have yet. */
  #changed: Flow[] = [];
  /** Those that have been idle since the last sweep. */
  #idle: Flow[] = [];
  #submitted = 0;
  readonly #scheduler: SchedulerSync;
  readonly #link: SchedulerLink;
  readonly #wake: () => void;

  constructor(scheduler: SchedulerSync, link: SchedulerLink, wake: () => void) {
    this.#scheduler = scheduler;
    this.#link = link;
    this.#wake = wake;
  }

  get hasIdle(): boolean {
    return this.#idle.length > 0;
  }

  all(): IterableIterator<Flow> {
    return this.#byApplication.values();
  }

  find(key: readonly unknown[]): Flow | undefined {
    return this.#byKey.get(key);
  }

  ofApplication(id: string): Flow {
    const flow = this.#byApplication.get(id);
    if (!flow) throw new Error(`the scheduler named the unknown application ${id}`);
    return flow;
  }

  /** The flow that the request belongs in. Throws if the scheduler refuses it. */
  admit(key: readonly unknown[], request: DispatchRequest): Flow {
    const flow = this.#byKey.get(key);
    if (!flow) return this.#open(key, request);
    if (!flow.isAccepted) this.#checkAccepted(request);
    flow.isAccepted = true;
    return flow;
  }

  noteSettingsChanged(): void {
    for (const flow of this.all()) flow.isAccepted = flow.isViable = false;
    this.#mayLinger = undefined;
  }

  noteEnded(flow: Flow): void {
    flow.running--;
    flow.wasUsed = true;
    this.#noteIfIdle(flow);
  }

  /** Those whose lengths the scheduler is yet to be told. Those with a preference need their whole ask, which this sends. */
  takeChanged(now: number): Flow[] {
    const changed: Flow[] = [];
    for (const flow of this.#changed) {
      const { applicationId, waiting, ask } = flow;
      flow.isListedAsChanged = false;
      if (flow.asked === waiting) continue;
      flow.asked = waiting;
      if (ask.prefer && waiting > 0) {
        const asks = [{ ...ask, count: waiting, prefer: preferenceOf(ask.prefer, waiting) }];
        void wire.ask(this.#link, { now, applicationId, isAdded: false, asks, wasAccepted: true }, Boolean);
      } else {
        changed.push(flow);
      }
    }
    this.#changed = [];
    return changed;
  }

  /** Drops the idle ones if none may linger. */
  dropUnwanted(): void {
    if (!this.hasIdle) return;
    this.#mayLinger ??= allowsLingering(this.#link.inForce.current);
    if (!this.#mayLinger || this.#byApplication.size > MOST_LINGERING) this.dropIdle();
  }

  dropIdle(): void {
    for (const flow of this.#idle) flow.wasUsed = false;
    this.sweep();
  }

  /** Drops those that have not been used since the last sweep. */
  sweep(): void {
    const listed = this.#idle;
    this.#idle = [];
    for (const flow of listed) {
      flow.isListedAsIdle = false;
      if (flow.isIdle && !flow.wasUsed) this.#drop(flow);
      else this.#noteIfIdle(flow);
      flow.wasUsed = false;
    }
  }

  readonly #noteChange = (flow: Flow, change: number): void => {
    this.waiting += change;
    if (!flow.isListedAsChanged) this.#changed.push(flow);
    flow.isListedAsChanged = true;
    this.#noteIfIdle(flow);
    this.#wake();
  };

  #noteIfIdle(flow: Flow): void {
    if (flow.isListedAsIdle || !flow.isIdle) return;
    flow.isListedAsIdle = true;
    this.#idle.push(flow);
  }

  #open(key: readonly unknown[], request: DispatchRequest): Flow {
    const ask = checkAsk(askOf(request));
    let id: string;
    try {
      id = this.#submit(request);
    } catch (error) {
      if (!isOverLimit(error) || !this.hasIdle) throw error;
      this.dropIdle();
      id = this.#submit(request);
    }
    const flow = new Flow(id, key, ask, this.#noteChange);
    this.#byKey.set(key, flow);
    this.#byApplication.set(id, flow);
    return flow;
  }

  /** A queue that is stopped, say, refuses new applications, but not more of an old one. So this tries a new one. */
  #checkAccepted(request: DispatchRequest): void {
    try {
      this.#scheduler.finish(this.#submit(request));
    } catch (error) {
      if (!isOverLimit(error)) throw error;
    }
  }

  #submit(request: DispatchRequest): string {
    const id = `flow-${++this.#submitted}`;
    const { queue, user, priority } = request;
    try {
      this.#scheduler.submit({ id, queue, user, priority, asks: [askOf(request)] });
    } catch (error) {
      // In a request, the ask's fields are at the top.
      throw error instanceof FairlotError && error.path[0] === "asks"
        ? Object.assign(error, { path: error.path.slice(2) })
        : error;
    }
    return id;
  }

  #drop(flow: Flow): void {
    // It may still be listed as changed.
    flow.asked = 0;
    this.#byKey.delete(flow.key);
    this.#byApplication.delete(flow.applicationId);
    this.#scheduler.finish(flow.applicationId);
  }
}

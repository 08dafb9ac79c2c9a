import type { GivenStatedAsk } from "../engine/generated/scheduler.js";
import { type Abortable, follow, unfollow } from "./aborts.js";
import type { Grant, Work } from "./lease.js";
import type { Lease } from "./types.js";

/** A request that waits. It is a link of its flow's line, so that it can leave from anywhere. */
export class Waiter implements Abortable {
  previous: Waiter | undefined;
  next: Waiter | undefined;

  constructor(
    readonly flow: Flow,
    readonly signal: AbortSignal | undefined,
    readonly waitsForever: boolean,
    readonly work: Work | undefined,
    readonly resolve: (granted: Grant | Lease) => void,
    readonly reject: (reason: unknown) => void,
  ) {}

  abort(reason: unknown): void {
    this.flow.withdraw(this);
    this.reject(reason);
  }
}

/** The equal requests of one queue, user and priority, in order of arrival. The scheduler knows them as one application with one ask. */
export class Flow {
  waiting = 0;
  running = 0;
  /** The count of its ask, as the scheduler has it. */
  asked = 1;
  /** Whether it could start on the empty cluster, as far as is known. */
  isViable = false;
  /** Whether its queue is known to take it under the present settings. */
  isAccepted = true;
  // These three belong to `Flows`.
  isListedAsChanged = false;
  isListedAsIdle = false;
  wasUsed = true;
  #first: Waiter | undefined;
  #last: Waiter | undefined;
  readonly #onChange: (flow: Flow, change: number) => void;

  /** `onChange` is told of each request that joins or is withdrawn. */
  constructor(
    readonly applicationId: string,
    readonly key: readonly unknown[],
    readonly ask: GivenStatedAsk,
    onChange: (flow: Flow, change: number) => void,
  ) {
    this.#onChange = onChange;
  }

  get isIdle(): boolean {
    return this.waiting === 0 && this.running === 0;
  }

  join(waiter: Waiter): void {
    if (waiter.signal) follow(waiter.signal, waiter);
    waiter.previous = this.#last;
    if (this.#last) this.#last.next = waiter;
    else this.#first = waiter;
    this.#last = waiter;
    this.waiting++;
    this.wasUsed = true;
    this.#onChange(this, 1);
  }

  withdraw(waiter: Waiter): void {
    this.#unlink(waiter);
    this.#onChange(this, -1);
  }

  /** Takes out the first, for which the scheduler has placed a container. */
  serve(): Waiter {
    const waiter = this.#first;
    if (!waiter) throw new Error(`${this.applicationId} got a container that it had not asked for`);
    this.#unlink(waiter);
    this.asked--;
    this.running++;
    this.isViable = true;
    return waiter;
  }

  waiters(): Waiter[] {
    const all: Waiter[] = [];
    for (let waiter = this.#first; waiter; waiter = waiter.next) all.push(waiter);
    return all;
  }

  #unlink(waiter: Waiter): void {
    const { previous, next } = waiter;
    if (previous) previous.next = next;
    else this.#first = next;
    if (next) next.previous = previous;
    else this.#last = previous;
    // A dead link in the old generation would keep all those behind it from dying young.
    waiter.next = undefined;
    this.waiting--;
    if (waiter.signal) unfollow(waiter.signal, waiter);
  }
}

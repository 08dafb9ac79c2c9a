import { NONE } from "../../src/kernel/protocol";
import { FrozenBundle } from "../resources/frozen-bundle";
import { writeFrozen } from "../wire/codec";
import { output } from "../wire/words";
import { Subscription } from "./framework";
import { OfferAgent } from "./offer-agent";

/** An offer or a task. It is on two lists, newest first: its agent's and its subscription's. */
export class Holding {
  /** When an offer was made. */
  madeAt: f64 = 0;
  /** An offer's place in the book. */
  place: i32 = 0;
  nextOnAgent: Holding | null = null;
  nextOfSubscription: Holding | null = null;
  private previousOnAgent: Holding | null = null;
  private previousOfSubscription: Holding | null = null;

  private constructor(
    /** An offer's id, or a task's place in the order of starting. */
    public serial: f64,
    /** A task's slot, and NONE in an offer. */
    public task: i32,
    public agent: OfferAgent,
    public subscription: Subscription,
    public bundle: FrozenBundle,
  ) {}

  static make(serial: f64, task: i32, agent: OfferAgent, subscription: Subscription, bundle: FrozenBundle): Holding {
    const holding = spare;
    if (holding === null) return new Holding(serial, task, agent, subscription, bundle);
    spare = holding.previousOnAgent;
    holding.serial = serial;
    holding.task = task;
    holding.agent = agent;
    holding.subscription = subscription;
    holding.bundle = bundle;
    holding.previousOnAgent = holding.previousOfSubscription = null;
    return holding;
  }

  /** Spares refer to what they last held, which the collector could not free. */
  static dropSpares(): void {
    spare = null;
  }

  /** Gives an unlinked holding up for reuse. It can still be read until the next one is made. */
  @inline
  recycle(): void {
    this.previousOnAgent = spare;
    spare = this;
  }

  @inline
  get isOffer(): bool {
    return this.task === NONE;
  }

  @inline
  write(): void {
    output.number(this.isOffer ? this.serial : this.task);
    writeHeld(this.subscription, this.agent, this.bundle);
  }

  @inline
  link(): void {
    const onAgent = this.agent.firstHolding;
    if (onAgent !== null) onAgent.previousOnAgent = this;
    this.nextOnAgent = onAgent;
    this.agent.firstHolding = this;

    const ofSubscription = this.subscription.firstHolding;
    if (ofSubscription !== null) ofSubscription.previousOfSubscription = this;
    this.nextOfSubscription = ofSubscription;
    this.subscription.firstHolding = this;
  }

  /** Leaves its own links as they are, so that a loop can go on from it. */
  @inline
  unlink(): void {
    let previous = this.previousOnAgent;
    let next = this.nextOnAgent;
    if (previous === null) this.agent.firstHolding = next;
    else previous.nextOnAgent = next;
    if (next !== null) next.previousOnAgent = previous;

    previous = this.previousOfSubscription;
    next = this.nextOfSubscription;
    if (previous === null) this.subscription.firstHolding = next;
    else previous.nextOfSubscription = next;
    if (next !== null) next.previousOfSubscription = previous;
  }
}

let spare: Holding | null = null;

export function writeHeld(subscription: Subscription, agent: OfferAgent, bundle: FrozenBundle): void {
  output.ints(subscription.frameworkSlot, subscription.role.id, agent.slot);
  writeFrozen(bundle);
}

export function oldestFirst(a: Holding, b: Holding): i32 {
  return i32(a.serial > b.serial) - i32(a.serial < b.serial);
}

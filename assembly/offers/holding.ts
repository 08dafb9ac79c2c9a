import { NONE } from "../../src/engine/kernel/constants";
import { Pool } from "../collections/pool";
import { FrozenBundle } from "../resources/frozen-bundle";
import { Subscription } from "./framework";
import { OfferAgent } from "./offer-agent";

const pool = new Pool<Holding>();

/** An offer or a task. It is on two lists, newest first: its agent's and its subscription's. */
@unmanaged
export class Holding {
  /** An offer's place in the book. */
  place: i32;
  /** A task's slot, and NONE in an offer. */
  task: i32;
  /** An offer's id, or a task's place in the order of starting. */
  serial: f64;
  /** When an offer was made. */
  madeAt: f64;
  agent: OfferAgent;
  subscription: Subscription;
  bundle: FrozenBundle;
  nextOnAgent: Holding | null;
  nextOfSubscription: Holding | null;
  private previousOnAgent: Holding | null;
  private previousOfSubscription: Holding | null;

  @inline
  static make(serial: f64, task: i32, agent: OfferAgent, subscription: Subscription, bundle: FrozenBundle): Holding {
    const holding = pool.take();
    holding.serial = serial;
    holding.task = task;
    holding.agent = agent;
    holding.subscription = subscription;
    holding.bundle = bundle;
    holding.previousOnAgent = holding.previousOfSubscription = null;
    return holding;
  }

  /** Gives an unlinked holding up. All but its place can still be read until the next one is made. */
  @inline
  recycle(): void {
    pool.give(this);
  }

  @inline
  get isOffer(): bool {
    return this.task === NONE;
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

export function oldestFirst(a: Holding, b: Holding): i32 {
  return i32(a.serial > b.serial) - i32(a.serial < b.serial);
}

import { NONE } from "../../src/kernel/protocol";
import { FrozenBundle } from "../resources/frozen-bundle";
import { Subscription } from "./framework";
import { OfferAgent } from "./offer-agent";

/** An offer or a task. It is on two lists, newest first: its agent's and its subscription's. */
export class Holding {
  /** When an offer was made. */
  madeAt: f64 = 0;
  nextOnAgent: Holding | null = null;
  nextOfSubscription: Holding | null = null;
  private previousOnAgent: Holding | null = null;
  private previousOfSubscription: Holding | null = null;

  constructor(
    /** An offer's id, or a task's place in the order of starting. */
    readonly serial: f64,
    /** A task's slot, and NONE in an offer. */
    readonly task: i32,
    readonly agent: OfferAgent,
    readonly subscription: Subscription,
    public bundle: FrozenBundle,
  ) {}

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

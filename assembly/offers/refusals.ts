import { Deadlines } from "../collections/deadlines";
import { Pool } from "../collections/pool";
import { Bundle } from "../resources/bundle";
import { FrozenBundle } from "../resources/frozen-bundle";
import { Subscription } from "./framework";
import { OfferAgent } from "./offer-agent";
import { RefusalTable } from "./refusal-table";
import { waitingAgents } from "./waiting-agents";

/** It is on two lists: its agent's and its subscription's. A cycle reads neither, but the agent's RefusalTable. */
@unmanaged
export class Refusal {
  queuedAt: i32;
  agent: OfferAgent;
  subscription: Subscription;
  bundle: FrozenBundle;
  previousOnAgent: Refusal | null;
  nextOnAgent: Refusal | null;
  previousOfSubscription: Refusal | null;
  nextOfSubscription: Refusal | null;

  get expiresAt(): f64 {
    return refusals.expiries.timeOf(this);
  }
}

const pool = new Pool<Refusal>();

/** Every live refusal. */
class Refusals {
  readonly expiries: Deadlines<Refusal> = new Deadlines<Refusal>();

  add(agent: OfferAgent, subscription: Subscription, bundle: FrozenBundle, expiresAt: f64): void {
    const refusal = pool.take();
    refusal.agent = agent;
    refusal.subscription = subscription;
    refusal.bundle = bundle;
    refusal.previousOnAgent = refusal.previousOfSubscription = null;
    if (agent.refusals === null) agent.refusals = new RefusalTable();
    agent.refusals!.add(subscription.number, bundle);
    this.expiries.add(refusal, expiresAt);

    const onAgent = agent.firstRefusal;
    if (onAgent !== null) onAgent.previousOnAgent = refusal;
    refusal.nextOnAgent = onAgent;
    agent.firstRefusal = refusal;

    const ofSubscription = subscription.firstRefusal;
    if (ofSubscription !== null) ofSubscription.previousOfSubscription = refusal;
    refusal.nextOfSubscription = ofSubscription;
    subscription.firstRefusal = refusal;
  }

  expire(now: f64): void {
    while (this.expiries.soonest <= now) this.remove(this.expiries.at(0));
  }

  clearOf(subscription: Subscription): void {
    while (subscription.firstRefusal !== null) this.remove(subscription.firstRefusal!);
  }

  clearOn(agent: OfferAgent): void {
    while (agent.firstRefusal !== null) this.remove(agent.firstRefusal!);
  }

  /** When the last refusal that contains the bundle ends. */
  coveredUntil(agent: OfferAgent, subscription: Subscription, bundle: Bundle): f64 {
    let until: f64 = -Infinity;
    for (let refusal = agent.firstRefusal; refusal !== null; refusal = refusal!.nextOnAgent) {
      if (refusal.subscription !== subscription || !refusal.bundle.contains(bundle)) continue;
      until = max(until, this.expiries.timeOf(refusal));
    }
    return until;
  }

  private remove(refusal: Refusal): void {
    const agent = refusal.agent;
    const table = agent.refusals!;
    table.remove(refusal.subscription.number, refusal.bundle);
    if (table.isEmpty) agent.refusals = null;
    this.expiries.remove(refusal);
    waitingAgents.wake(agent);

    let previous = refusal.previousOnAgent;
    let next = refusal.nextOnAgent;
    if (previous === null) agent.firstRefusal = next;
    else previous.nextOnAgent = next;
    if (next !== null) next.previousOnAgent = previous;

    previous = refusal.previousOfSubscription;
    next = refusal.nextOfSubscription;
    if (previous === null) refusal.subscription.firstRefusal = next;
    else previous.nextOfSubscription = next;
    if (next !== null) next.previousOfSubscription = previous;
    pool.give(refusal);
  }
}

export const refusals = new Refusals();

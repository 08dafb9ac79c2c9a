import { FrozenBundle } from "../resources/frozen-bundle";
import { Subscription } from "./framework";
import { OfferAgent } from "./offer-agent";
import { Refusal, RefusalTable } from "./refusal-table";
import { waitingAgents } from "./waiting-agents";

/** Every live refusal. */
class Refusals {
  /** A binary heap, soonest expiry first. */
  readonly queue: Array<Refusal> = new Array<Refusal>(0);

  /** Keeps no refusal that another makes needless, so a pair has few, whatever the order they came in. */
  add(agent: OfferAgent, subscription: Subscription, bundle: FrozenBundle, expiresAt: f64): void {
    let table = agent.refusals;
    if (table === null) table = new RefusalTable();
    if (table.coveredUntil(subscription, bundle) >= expiresAt) return;
    const refusal = new Refusal(expiresAt, agent, subscription, bundle);
    for (let older = table.outdoneBy(refusal); older !== null; older = table.outdoneBy(refusal)) this.remove(older);
    table.add(refusal);
    agent.refusals = table;

    const next = subscription.firstRefusal;
    if (next !== null) next.previous = refusal;
    refusal.next = next;
    subscription.firstRefusal = refusal;

    this.settle(refusal, this.queue.push(refusal) - 1);
  }

  expire(now: f64): void {
    while (this.queue.length > 0 && this.queue[0].expiresAt <= now) this.remove(this.queue[0]);
  }

  clearOf(subscription: Subscription): void {
    for (let refusal = subscription.firstRefusal; refusal !== null; refusal = refusal!.next) this.remove(refusal);
  }

  clearOn(agent: OfferAgent): void {
    const table = agent.refusals;
    if (table === null) return;
    const all = table.values();
    for (let i = 0; i < all.length; i++) this.remove(all[i]);
  }

  private remove(refusal: Refusal): void {
    const agent = refusal.agent;
    const table = agent.refusals!;
    table.remove(refusal);
    if (table.size === 0) agent.refusals = null;
    waitingAgents.wake(agent);

    const previous = refusal.previous;
    const next = refusal.next;
    if (previous === null) refusal.subscription.firstRefusal = next;
    else previous.next = next;
    if (next !== null) next.previous = previous;

    const last = this.queue.pop();
    if (last !== refusal) this.settle(last, refusal.queuedAt);
  }

  /** Puts the refusal into the heap, starting from a free place. */
  private settle(refusal: Refusal, place: i32): void {
    const queue = this.queue;
    for (; place > 0 && queue[(place - 1) >> 1].expiresAt > refusal.expiresAt; place = (place - 1) >> 1) {
      this.put(queue[(place - 1) >> 1], place);
    }
    for (let child = 2 * place + 1; child < queue.length; place = child, child = 2 * place + 1) {
      if (child + 1 < queue.length && queue[child + 1].expiresAt < queue[child].expiresAt) child++;
      if (queue[child].expiresAt >= refusal.expiresAt) break;
      this.put(queue[child], place);
    }
    this.put(refusal, place);
  }

  @inline
  private put(refusal: Refusal, place: i32): void {
    unchecked((this.queue[place] = refusal));
    refusal.queuedAt = place;
  }
}

export const refusals = new Refusals();

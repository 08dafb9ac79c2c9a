// Commands that only read.
import { Status } from "../../../src/engine/kernel/protocol";
import { writeCounters } from "../../wire/counters";
import { MutableBundle } from "../../resources/mutable-bundle";
import { NO_QUANTITIES, Quantities } from "../../resources/quantities";
import { answer } from "../../wire/answers";
import { writeQuantities } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { dominantShare } from "../contender";
import { refreshOrder } from "../cycle";
import { explain } from "../explain";
import { Subscription, frameworks } from "../framework";
import { oldestFirst, writeHeld } from "../holding";
import { tasks } from "../holdings";
import { clusterTotal } from "../ledger";
import { OfferAgent, agents } from "../offer-agent";
import { offerBook } from "../offer-book";
import { refusals } from "../refusals";
import { Role, roles, rootRole } from "../role";
import { knownAgent, knownFramework } from "./look-ups";

const used = new MutableBundle();
const plain = new Quantities();

export function listAgents(): void {
  const all = agents.values().sort((a: OfferAgent, b: OfferAgent): i32 => (a.serial < b.serial ? -1 : 1));
  output.int(all.length);
  for (let i = 0; i < all.length; i++) all[i].write(all[i].sumHoldings(used, true));
}

export function listFrameworks(): void {
  const all = frameworks.values();
  output.int(all.length);
  for (let i = 0; i < all.length; i++) {
    const subscriptions = all[i].subscriptions.values();
    output.int(all[i].slot);
    output.flag(all[i].active);
    output.int(all[i].capabilities);
    output.int(subscriptions.length);
    for (let j = 0; j < subscriptions.length; j++) writeSubscription(subscriptions[j]);
  }
}

function writeSubscription(subscription: Subscription): void {
  const floor = subscription.ownFloor;
  output.int(subscription.role.id);
  output.flag(subscription.subscribed);
  output.flag(subscription.suppressed);
  output.int(subscription.constraints);
  output.number(subscription.grants);
  output.flag(floor !== null);
  if (floor !== null) floor.write();
}

/** Lists the root, and the roles that are notable in themselves. */
export function listRoles(): void {
  refreshOrder();
  const all = roles.values().filter((role: Role): bool => role.isNotable);
  output.int(all.length);
  for (let i = 0; i < all.length; i++) writeRole(all[i]);
}

function writeRole(role: Role): void {
  const quota = role.quota;
  const own = role.ownEntry;
  output.int(role.id);
  output.number(role.weight);
  output.number(role.grants);
  output.number(own === null ? 0 : own.grants);
  output.number(dominantShare.of(role.held));
  writeQuantities(quota === null ? NO_QUANTITIES : quota.guarantees);
  writeQuantities(quota === null ? NO_QUANTITIES : quota.limits);
  writeQuantities(role.rare.reserved);
  writeQuantities(role.rare.heldReserved);
  writeQuantities(role.findHeldPlain(plain));
}

export function listOffers(): void {
  output.int(offerBook.size);
  for (let place = 0; place < offerBook.end; place++) {
    const offer = offerBook.at(place);
    if (offer === null) continue;
    output.number(offer.madeAt);
    offer.write();
  }
}

export function listTasks(): void {
  const all = tasks.values().sort(oldestFirst);
  output.int(all.length);
  for (let i = 0; i < all.length; i++) all[i].write();
}

export function listRefusals(): void {
  refusals.expire(input.number());
  const expiries = refusals.expiries;
  output.int(expiries.size);
  for (let i = 0; i < expiries.size; i++) {
    const refusal = expiries.at(i);
    output.number(expiries.timeOf(refusal));
    writeHeld(refusal.subscription, refusal.agent, refusal.bundle);
  }
}

export function readTotals(): void {
  refusals.expire(input.number());
  writeCounters();
  output.int(agents.size);
  output.int(agents.values().filter((agent: OfferAgent): bool => agent.active).length);
  output.int(frameworks.size);
  output.int(offerBook.size);
  output.int(tasks.size);
  output.int(refusals.expiries.size);
  writeQuantities(clusterTotal);
  writeQuantities(rootRole.held);
  writeQuantities(rootRole.quota!.needBelow);
}

export function explainFramework(): void {
  const now = input.number();
  const framework = knownFramework(input.int());
  if (framework === null) return;
  const slot = input.int();
  const isOneAgent = !input.flag();
  if (isOneAgent && knownAgent(slot) === null) return;
  refusals.expire(now);
  answer(Status.Ok);
  explain(framework, isOneAgent ? [agents.get(slot)] : agents.values(), now);
}

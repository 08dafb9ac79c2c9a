// Who holds what. Every change of an agent's total or of a holding goes through here, and keeps the running totals
// of the cluster, the roles and the frameworks in step.
import { KindFlag, LANES, NONE } from "../../src/kernel/protocol";
import { Bundle } from "../resources/bundle";
import { Entry, MAX_AMOUNT } from "../resources/entry";
import { MutableBundle } from "../resources/mutable-bundle";
import { Quantities } from "../resources/quantities";
import { Contender } from "./contender";
import { Subscription } from "./framework";
import { Holding } from "./holding";
import { OfferAgent } from "./offer-agent";
import { Role, roles } from "./role";
import { waitingAgents } from "./waiting-agents";

/** The scalars of all agents. */
export const clusterTotal = new Quantities();
/** The plain resources that are free, on deactivated agents too. */
export const available = new Quantities();
/** The sum of the agents' excesses. */
const clusterExcess = new Quantities();

const held = new MutableBundle();
const sum = new Quantities();

/** A name whose running totals would no longer be exact if `total` took the place of `old`, or NONE. */
export function nameTooLarge(old: Bundle, total: Bundle): i32 {
  sum.clear();
  sum.addBundle(total, KindFlag.Scalar);
  sum.subtractBundle(old, KindFlag.Scalar);
  for (let i = 0; i < sum.length; i++) {
    const name = sum.nameAt(i);
    if (sum.amountAt(i) + clusterTotal.get(name) + clusterExcess.get(name) > MAX_AMOUNT) return name;
  }
  return NONE;
}

export function setTotal(agent: OfferAgent, total: Bundle): void {
  clusterTotal.subtractBundle(agent.total, KindFlag.Scalar);
  clusterTotal.addBundle(total, KindFlag.Scalar);
  countReservations(agent.total, -1);
  countReservations(total, 1);
  agent.setTotal(total);
  recountFree(agent);
}

/** Works out what is free from the total and the holdings, and returns what is overdrawn. */
export function findFree(agent: OfferAgent, free: MutableBundle, withOffers: bool): Bundle {
  const total = agent.total;
  free.copy(total);
  free.subtract(agent.sumHoldings(held, withOffers));
  for (let i = 0; i < total.size; i++) {
    // Shared volumes are always free.
    if (total.at(i).kind.is(KindFlag.Shared) && held.hasCopyOf(total.at(i))) free.addEntry(total.at(i));
  }
  // Nothing is free of a name that is overdrawn.
  held.subtract(total);
  for (let name = 0; name < LANES; name++) if (held.lane(name) > 0) free.dropName(name);
  for (let i = 0; i < held.size; i++) free.dropName(held.at(i).kind.name);
  return held;
}

export function recountFree(agent: OfferAgent): void {
  available.subtractBundle(agent.free, KindFlag.Plain);
  const overdrawn = findFree(agent, agent.free, true);
  available.addBundle(agent.free, KindFlag.Plain);
  waitingAgents.wake(agent);

  let excess = agent.excess;
  if (excess !== null) clusterExcess.subtract(excess);
  excess = overdrawn.isEmpty ? null : new Quantities();
  agent.excess = excess;
  if (excess === null) return;
  excess.addBundle(overdrawn, KindFlag.Scalar);
  clusterExcess.add(excess);
}

/** Enters a new holding, outside a cycle. It need not fit. */
export function hold(holding: Holding): void {
  const agent = holding.agent;
  const bundle = holding.bundle;
  const isSimple = agent.free.contains(bundle) && (bundle.tailFlags & KindFlag.Shared) === 0;
  if (isSimple) take(agent, holding.subscription, bundle);
  else charge(agent, holding.subscription, bundle);
  holding.link();
  if (!isSimple) recountFree(agent);
}

/** Moves a free bundle to the subscription. Shared volumes leave the free bundle too, until the next `recountFree`. */
export function take(agent: OfferAgent, subscription: Subscription, bundle: Bundle): void {
  agent.free.subtract(bundle);
  available.subtractBundle(bundle, KindFlag.Plain);
  charge(agent, subscription, bundle);
}

function charge(agent: OfferAgent, subscription: Subscription, bundle: Bundle): void {
  for (let node: Contender | null = subscription; node !== null; node = node.above) {
    node.held.addBundle(bundle, KindFlag.Scalar, KindFlag.Shared);
  }
  for (let role: Role | null = subscription.role; role !== null; role = role.parentRole) {
    role.consumed.addBundle(bundle, KindFlag.Plain);
    updateNeed(role);
  }
  if (bundle.size !== 0) countTail(agent, subscription, bundle, 1);
  subscription.markStale();
}

export function letGo(holding: Holding): void {
  const agent = holding.agent;
  const subscription = holding.subscription;
  const bundle = holding.bundle;
  holding.unlink();
  if (agent.excess !== null || (bundle.tailFlags & KindFlag.Volume) !== 0) {
    recountFree(agent);
  } else {
    agent.free.add(bundle);
    available.addBundle(bundle, KindFlag.Plain);
    waitingAgents.wake(agent);
  }
  for (let node: Contender | null = subscription; node !== null; node = node.above) {
    node.held.subtractBundle(bundle, KindFlag.Scalar, KindFlag.Shared);
  }
  for (let role: Role | null = subscription.role; role !== null; role = role.parentRole) {
    role.consumed.subtractBundle(bundle, KindFlag.Plain);
    if (updateNeed(role)) waitingAgents.wakeAll();
  }
  if (bundle.size !== 0) countTail(agent, subscription, bundle, -1);
  subscription.markStale();
}

/** Returns whether the role has a quota to update. */
export function updateNeed(role: Role): bool {
  const quota = role.quota;
  if (quota === null || quota.above === null) return false;
  quota.updateNeed(role.consumed);
  return true;
}

function countReservations(total: Bundle, sign: f64): void {
  for (let i = 0; i < total.size; i++) {
    const entry = total.at(i);
    const kind = entry.kind;
    if (!kind.is(KindFlag.Reserved) || !kind.is(KindFlag.Scalar)) continue;
    for (let role = roles.find(kind.role); role !== null; role = role!.parentRole) {
      role.reserved.adjust(kind.name, sign * entry.quantity);
      role.consumed.adjust(kind.name, sign * entry.quantity);
      if (!updateNeed(role)) continue;
      role.markStale();
      if (sign < 0) waitingAgents.wakeAll();
    }
  }
}

/** The rarer totals. The holding must not be on the agent's list with this bundle. */
function countTail(agent: OfferAgent, subscription: Subscription, bundle: Bundle, sign: f64): void {
  const flags = bundle.tailFlags;
  if ((flags & KindFlag.Revocable) !== 0) {
    for (let role: Role | null = subscription.role; role !== null; role = role.parentRole) {
      role.borrowed.tallyTail(bundle, sign, KindFlag.Scalar | KindFlag.Revocable, KindFlag.Reserved);
    }
  }
  if ((flags & KindFlag.Shared) === 0) return;
  for (let i = 0; i < bundle.size; i++) {
    const volume = bundle.at(i);
    if (!volume.kind.is(KindFlag.Shared)) continue;
    for (let node: Contender | null = subscription; node !== null; node = node.above) {
      if (isHeldWithin(node, agent, volume)) break;
      node.held.adjust(volume.kind.name, sign * volume.amount);
    }
  }
}

function isHeldWithin(node: Contender, agent: OfferAgent, volume: Entry): bool {
  for (let holding = agent.firstHolding; holding !== null; holding = holding!.nextOnAgent) {
    if (holding.bundle.hasCopyOf(volume) && holding.subscription.isWithin(node)) return true;
  }
  return false;
}

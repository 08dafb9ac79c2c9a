// One allocation cycle: guarantees first, then the fair share.
import { Counter, KindFlag, NONE } from "../../src/kernel/protocol";
import { VisitOrder } from "../agents/visit-order";
import { count, counters } from "../counters";
import { Ranking } from "../fairness/ranking";
import { FrozenBundle } from "../resources/frozen-bundle";
import { AgentFilter } from "./agent-filter";
import { ALL_AGENTS, ANYONE, NAME_BITS, owedBits } from "./appetite";
import { Candidate, Stage, findSurplus, isPassedOver, surplus } from "./candidate";
import { Contender, dominantShare } from "./contender";
import { Subscription } from "./framework";
import { Holding } from "./holding";
import { openOffer, rescind } from "./holdings";
import { clusterTotal, recountFree, take } from "./ledger";
import { OfferAgent } from "./offer-agent";
import { offerBook } from "./offer-book";
import { refusals } from "./refusals";
import { Role, rootRole } from "./role";
import { settings } from "./settings";
import { waitingAgents } from "./waiting-agents";

export const visitOrder = new VisitOrder<OfferAgent>();

const candidate = new Candidate();
const filter = new AgentFilter();
/** Agents whose shared volumes are out of their free bundles until the cycle ends, so that each is offered once. */
const lenders = new Array<OfferAgent>(0);

let stage = Stage.Guarantees;
let now: f64 = 0;
let lastEarlierOffer: f64 = 0;

/** Returns the place in the offer book from which the new offers stand. */
export function runCycle(time: f64): i32 {
  now = time;
  lastEarlierOffer = counters[Counter.OffersMade];
  refusals.expire(now);
  takeBackOldOffers();
  refreshOrder();
  findSurplus();
  waitingAgents.beginCycle(surplus);

  const start = offerBook.end;
  const cycle = count(Counter.Cycles);
  runStage(Stage.Guarantees, cycle);
  runStage(Stage.FairShare, cycle);
  while (lenders.length > 0) recountFree(lenders.pop());
  waitingAgents.endCycle(surplus);
  return start;
}

export function refreshOrder(): void {
  if (dominantShare.setTotal(clusterTotal)) rootRole.markAllStale();
  rootRole.refresh();
}

function takeBackOldOffers(): void {
  for (let offer = offerBook.oldest(); offer !== null; offer = offerBook.oldest()) {
    if (now - offer.madeAt < settings.offerTimeoutMs) return;
    rescind(offer);
  }
}

function runStage(which: Stage, cycle: f64): void {
  stage = which;
  if (!hasTakers()) return;
  const order = visitOrder.arrange(waitingAgents.list, waitingAgents.firstAwake, 2 * cycle + which);
  for (let i = 0; i < order.length && hasTakers(); i++) visit(order.at(i));
}

function hasTakers(): bool {
  const takers = stage === Stage.Guarantees ? NAME_BITS : ANYONE;
  return (owedBits(rootRole.ranking.appetite) & (takers * ALL_AGENTS)) !== 0;
}

function visit(agent: OfferAgent): void {
  if (agent.free.isEmpty) return;
  filter.aim(stage, agent);
  filter.markReservations(agent.free);
  walk(agent, rootRole, i32x4.splat(0));
  filter.unmarkReservations();
  // Only now do this visit's grants change the order.
  rootRole.refresh();
}

/** Goes through the subtree depth first. Returns false once the agent has nothing left. */
function walk(agent: OfferAgent, role: Role, openedAbove: v128): bool {
  const opened = v128.or(openedAbove, filter.openedBy(role));
  const ranking = role.ranking;
  for (let child = ranking.firstMatching(v128.or(filter.bits, opened)); child !== null;) {
    const hasMore = child === role.own ? serve(agent, role, opened) : walk(agent, changetype<Role>(child), opened);
    if (!hasMore) return false;
    child = ranking.nextMatching(child, v128.or(filter.bits, opened));
  }
  return true;
}

/** Goes through the role's own frameworks. Returns false once the agent has nothing left. */
function serve(agent: OfferAgent, role: Role, opened: v128): bool {
  const ranking = changetype<Ranking>(role.own.children);
  // The capabilities that the candidate was completed for, which mostly suits the next framework too.
  let completedFor = NONE;
  for (let node = ranking.firstMatching(v128.or(filter.bits, opened)); node !== null;) {
    const subscription = changetype<Subscription>(node);
    if (!isPassedOver(subscription, agent)) {
      const capabilities = subscription.framework.capabilities;
      if (completedFor === NONE && !candidate.prepare(stage, agent, role)) return true;
      if (completedFor !== capabilities) candidate.complete(stage, agent, role, capabilities);
      completedFor = capabilities;
      if (candidate.isWanted(agent, subscription)) {
        grant(agent, subscription);
        if (agent.free.isEmpty) return false;
        filter.aim(stage, agent);
        completedFor = NONE;
      }
    }
    node = ranking.nextMatching(node, v128.or(filter.bits, opened));
  }
  return true;
}

function grant(agent: OfferAgent, subscription: Subscription): void {
  const bundle = candidate.bundle;
  const earlier = stage === Stage.FairShare && agent.wasGranted ? offerOfThisCycle(agent, subscription) : null;
  if ((bundle.tailFlags & KindFlag.Shared) !== 0) lenders.push(agent);
  take(agent, subscription, bundle);
  surplus.subtractBundle(candidate.extra);
  agent.wasGranted = true;
  for (let node: Contender | null = subscription; node !== null; node = node.above) node.grants++;

  if (earlier === null) {
    openOffer(agent, subscription, bundle, now).link();
  } else {
    bundle.add(earlier.bundle);
    earlier.bundle = FrozenBundle.of(bundle);
  }
}

function offerOfThisCycle(agent: OfferAgent, subscription: Subscription): Holding | null {
  for (let offer = agent.firstHolding; offer !== null; offer = offer!.nextOnAgent) {
    if (!offer.isOffer || offer.serial <= lastEarlierOffer) break;
    if (offer.subscription === subscription) return offer;
  }
  return null;
}

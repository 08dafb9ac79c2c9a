import { KindFlag, NONE, Operation, Status } from "../../../src/engine/kernel/protocol";
import { List } from "../../collections/list";
import { hasVolumeTwice } from "../../resources/conversions";
import { FrozenBundle } from "../../resources/frozen-bundle";
import { MutableBundle } from "../../resources/mutable-bundle";
import { answer, answerInsufficient, answerWith } from "../../wire/answers";
import { readBundle } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { runCycle } from "../cycle";
import { Subscription } from "../framework";
import { Holding } from "../holding";
import { end, openTask, tasks } from "../holdings";
import { hold, setTotal, take } from "../ledger";
import { OfferAgent } from "../offer-agent";
import { offerBook } from "../offer-book";
import { refusals } from "../refusals";
import { rootRole } from "../role";

const answered = new List<Holding>();
/** What is left of the accepted offers. */
const left = new MutableBundle();
const produced = new MutableBundle();
const total = new MutableBundle();
/** The sum of the tasks that have begun, and are not yet charged for. */
const launched = new MutableBundle();
let consumed = new FrozenBundle();
let task = NONE;

export function allocate(): void {
  runCycle(input.number());
  output.int(NONE);
}

/** Offers of one framework, role and agent are refused as their sum. */
export function decline(): void {
  const now = input.number();
  const refuseMs = input.number();
  const count = input.int();
  answered.truncate(0);
  for (let i = 0; i < count; i++) {
    const offer = offerBook.find(input.number());
    if (offer === null) continue;
    end(offer);
    if (refuseMs === 0) continue;
    if (count === 1) refusals.add(offer.agent, offer.subscription, offer.bundle, now + refuseMs);
    else answered.push(offer);
  }
  if (answered.length > 0) refuseSums(answered.toArray().sort(byParties), now + refuseMs);
}

function refuseSums(offers: Array<Holding>, until: f64): void {
  for (let i = 0; i < offers.length;) {
    const first = offers[i];
    for (left.clear(); i < offers.length && byParties(first, offers[i]) === 0; i++) left.add(offers[i].bundle);
    refusals.add(first.agent, first.subscription, FrozenBundle.of(left), until);
  }
}

/** Zero for offers of one framework, role and agent. */
function byParties(a: Holding, b: Holding): i32 {
  if (a.agent !== b.agent) return a.agent.slot - b.agent.slot;
  const x = a.subscription;
  const y = b.subscription;
  return x.role !== y.role ? x.role.id - y.role.id : x.framework.slot - y.framework.slot;
}

export function accept(): void {
  const now = input.number();
  const refuseMs = input.number();
  const isOk = takeOffers();
  const count = input.int();
  output.int(count);
  if (!isOk) {
    for (let i = 0; i < count; i++) readOperation();
    return;
  }
  const agent = answered.at(0).agent;
  const subscription = answered.at(0).subscription;
  for (let i = 0; i < count; i++) {
    const operation = readOperation();
    if (task !== NONE) launch(agent, subscription);
    else convert(operation, agent, subscription);
  }
  chargeLaunched(agent, subscription);
  if (refuseMs > 0 && !left.isEmpty) refusals.add(agent, subscription, FrozenBundle.of(left), now + refuseMs);
}

/** Reads an operation's arguments into `task`, `consumed` and `produced`, and writes the task back. */
function readOperation(): Operation {
  const operation = input.int();
  task = operation === Operation.Launch || operation === Operation.LaunchAgain ? input.int() : NONE;
  if (operation !== Operation.LaunchAgain) consumed = FrozenBundle.of(readBundle(produced));
  if (task === NONE) readBundle(produced);
  output.int(task);
  return operation;
}

/** Ends the offers, sums them in `left`, and writes a status. Returns whether operations can run. */
function takeOffers(): bool {
  let firstStaleId: f64 = NONE;
  answered.truncate(0);
  const count = input.int();
  for (let i = 0; i < count; i++) {
    const id = input.number();
    const offer = offerBook.find(id);
    if (offer !== null) answered.push(offer);
    else if (answered.length === i) firstStaleId = id;
  }
  const hasStale = answered.length < count;
  for (let i = 1; i < answered.length; i++) {
    if (byParties(answered.at(0), answered.at(i)) === 0) continue;
    answer(Status.MixedOffers);
    return false;
  }
  left.clear();
  for (let i = 0; i < answered.length; i++) {
    left.add(answered.at(i).bundle);
    end(answered.at(i));
  }
  if (hasStale) answerWith(Status.StaleOffer, firstStaleId);
  else answer(Status.Ok);
  return !hasStale;
}

function launch(agent: OfferAgent, subscription: Subscription): void {
  if (tasks.find(task) !== null) return answer(Status.DuplicateId);
  if (!left.contains(consumed)) return answerInsufficient(consumed, left);
  left.subtract(consumed);
  if (consumed.size === 0 && agent.excess === null) {
    openTask(task, agent, subscription, consumed).link();
    launched.add(consumed);
  } else {
    chargeLaunched(agent, subscription);
    hold(openTask(task, agent, subscription, consumed));
  }
  answer(Status.Ok);
}

function chargeLaunched(agent: OfferAgent, subscription: Subscription): void {
  if (launched.lanesAreEmpty) return;
  take(agent, subscription, launched);
  launched.clear();
}

function convert(operation: Operation, agent: OfferAgent, subscription: Subscription): void {
  chargeLaunched(agent, subscription);
  total.copy(agent.total);
  total.subtract(consumed);
  total.add(produced);
  const role = subscription.role.id;
  if (operation === Operation.CreateVolume && hasVolumeTwice(total)) return answer(Status.DuplicateVolume);
  if (operation === Operation.Reserve && !isAllReservedTo(role)) return answerWith(Status.WrongRole, role);
  if (!left.contains(consumed)) return answerInsufficient(consumed, left);
  if (operation === Operation.DestroyVolume && hasOtherCopies(agent)) return answer(Status.VolumeInUse);
  left.subtract(consumed);
  left.add(produced);
  setTotal(agent, total);
  answer(Status.Ok);
}

function isAllReservedTo(role: i32): bool {
  for (let i = 0; i < produced.size; i++) if (produced.at(i).kind.role !== role) return false;
  return true;
}

/** Whether a shared volume that is to be destroyed has a copy besides the one consumed. */
function hasOtherCopies(agent: OfferAgent): bool {
  for (let i = 0; i < left.size; i++) {
    const volume = left.at(i);
    if (!volume.kind.is(KindFlag.Shared) || !consumed.hasCopyOf(volume)) continue;
    if (volume.copies > 1 || agent.holdsCopyOf(volume, rootRole)) return true;
  }
  return false;
}

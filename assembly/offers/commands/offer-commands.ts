import { KindFlag, NONE, Operation, Status } from "../../../src/kernel/protocol";
import { hasVolumeTwice } from "../../resources/conversions";
import { FrozenBundle } from "../../resources/frozen-bundle";
import { MutableBundle } from "../../resources/mutable-bundle";
import { readBundle } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { runCycle } from "../cycle";
import { Subscription } from "../framework";
import { Holding } from "../holding";
import { end, startTask, tasks } from "../holdings";
import { setTotal } from "../ledger";
import { OfferAgent } from "../offer-agent";
import { offerBook } from "../offer-book";
import { refusals } from "../refusals";
import { answer, answerWith, answerWithBundle } from "./status";

const answered = new Array<Holding>(0);
/** What is left of the accepted offers. */
const left = new MutableBundle();
const consumed = new MutableBundle();
const produced = new MutableBundle();
const total = new MutableBundle();

export function allocate(): void {
  runCycle(input.number());
  output.int(NONE);
}

/** Offers of one framework, role and agent are refused as their sum. */
export function decline(): void {
  const now = input.number();
  const refuseMs = input.number();
  const count = input.int();
  answered.length = 0;
  for (let i = 0; i < count; i++) {
    const offer = offerBook.find(input.number());
    if (offer === null) continue;
    end(offer);
    if (refuseMs === 0) continue;
    if (count === 1) refusals.add(offer.agent, offer.subscription, offer.bundle, now + refuseMs);
    else answered.push(offer);
  }
  if (answered.length > 1) answered.sort(byParties);
  for (let i = 0; i < answered.length;) {
    const first = answered[i++];
    let sum = first.bundle;
    for (; i < answered.length && byParties(first, answered[i]) === 0; i++) {
      left.copy(sum);
      left.add(answered[i].bundle);
      sum = FrozenBundle.of(left);
    }
    refusals.add(first.agent, first.subscription, sum, now + refuseMs);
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
  if (!takeOffers()) return;
  const agent = answered[0].agent;
  const subscription = answered[0].subscription;
  answer(Status.Ok);
  while (input.hasArgument) {
    const operation = input.int();
    if (operation === Operation.Launch) launch(agent, subscription);
    else convert(operation, agent, subscription);
  }
  if (refuseMs > 0 && !left.isEmpty) refusals.add(agent, subscription, FrozenBundle.of(left), now + refuseMs);
}

/** Ends the offers and sums them in `left`. Returns false, with the status written, if no operation can run. */
function takeOffers(): bool {
  let hasStale = false;
  let staleId: f64 = NONE;
  answered.length = 0;
  for (let count = input.int(); count > 0; count--) {
    const id = input.number();
    const offer = offerBook.find(id);
    if (offer !== null) answered.push(offer);
    else if (!hasStale) staleId = id;
    hasStale = hasStale || offer === null;
  }
  for (let i = 1; i < answered.length; i++) {
    if (byParties(answered[0], answered[i]) === 0) continue;
    answer(Status.MixedOffers);
    return false;
  }
  left.clear();
  for (let i = 0; i < answered.length; i++) {
    left.add(answered[i].bundle);
    end(answered[i]);
  }
  if (hasStale) answerWith(Status.StaleOffer, staleId);
  return !hasStale;
}

function launch(agent: OfferAgent, subscription: Subscription): void {
  const slot = input.int();
  readBundle(consumed);
  if (tasks.find(slot) !== null) return answer(Status.DuplicateId);
  if (!left.contains(consumed)) return answerWithBundle(Status.Insufficient, left);
  left.subtract(consumed);
  startTask(slot, agent, subscription, consumed);
  answer(Status.Ok);
}

function convert(operation: Operation, agent: OfferAgent, subscription: Subscription): void {
  readBundle(consumed);
  readBundle(produced);
  total.copy(agent.total);
  total.subtract(consumed);
  total.add(produced);
  const role = subscription.role.id;
  if (operation === Operation.CreateVolume && hasVolumeTwice(total)) return answer(Status.DuplicateVolume);
  if (operation === Operation.Reserve && !isAllReservedTo(role)) return answerWith(Status.WrongRole, role);
  if (!left.contains(consumed)) return answerWithBundle(Status.Insufficient, left);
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
    if (volume.copies > 1 || agent.holdsCopyOf(volume)) return true;
  }
  return false;
}

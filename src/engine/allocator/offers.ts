import { checkFields, checkInteger, checkList, firstRepeated, isRecord, mismatch } from "../checks.js";
import { asRead } from "../common/link.js";
import { checkEach } from "../common/many.js";
import { FairlotError } from "../errors.js";
import * as wire from "../generated/allocator.js";
import type { Outcome } from "../kernel/channel.js";
import type { Bundle } from "../resources/bundle.js";
import type { AllocatorLink } from "./link.js";
import { checkOperation } from "./operations.js";
import { explainRejection } from "./rejections.js";
import type { Offer, OperationResult } from "./types.js";

const DEFAULT_REFUSAL_SECONDS = 5;
const LONGEST_REFUSAL_SECONDS = 365 * 24 * 60 * 60;
const REFUSAL_FIELDS = ["refuseSeconds"] as const;
export const OK: OperationResult = Object.freeze({ ok: true });

type Failure = Extract<OperationResult, { ok: false }>;

/** An operation on its way to the kernel, or one that has failed before that. */
export type Step = wire.GivenOperation | Failure;

export function checkRefusalMs(options: unknown): number {
  if (options === undefined) return DEFAULT_REFUSAL_SECONDS * 1000;
  const { refuseSeconds = DEFAULT_REFUSAL_SECONDS } = checkFields("the options", options, REFUSAL_FIELDS);
  return toRefusalMs(refuseSeconds);
}

export function toRefusalMs(seconds: unknown): number {
  if (typeof seconds !== "number" || !(seconds >= 0)) {
    mismatch("refuseSeconds", "a number of 0 or more", seconds, { path: ["refuseSeconds"], figures: { least: 0 } });
  }
  return seconds === 0 ? 0 : Math.min(Math.max(seconds, 1), LONGEST_REFUSAL_SECONDS) * 1000;
}

function checkOfferId(id: unknown): number {
  return checkInteger("an offer's id", id);
}

function checkOfferIds(ids: unknown): number[] {
  return Array.isArray(ids) ? checkList("offers", ids, checkOfferId) : [checkOfferId(ids)];
}

export function allocate(link: AllocatorLink): Outcome<Offer[]> {
  return wire.allocate(link, { now: link.clock.now() }, latestOfEach);
}

/** Ids are consecutive, and an offer that a later grant adds to comes again. */
function latestOfEach(grants: Offer[]): Offer[] {
  const firstId = grants[0]?.id ?? 0;
  if (grants.at(-1)?.id === firstId + grants.length - 1) return grants;
  let count = 0;
  for (const offer of grants) {
    grants[offer.id - firstId] = offer;
    count = Math.max(count, offer.id - firstId + 1);
  }
  grants.length = count;
  return grants;
}

export function offers(link: AllocatorLink): Outcome<Offer[]> {
  return wire.listOffers(link, {}, asRead);
}

export function decline(link: AllocatorLink, ids: unknown, options: unknown): Outcome<void> {
  return wire.decline(link, { offerIds: checkOfferIds(ids), refuseMs: checkRefusalMs(options), now: link.clock.now() });
}

export function declineMany(link: AllocatorLink, ids: unknown, options: unknown): Outcome<void> {
  const offerIds = checkEach("offerIds", ids, checkOfferId);
  return wire.declineMany(link, { offerIds, refuseMs: checkRefusalMs(options), now: link.clock.now() });
}

function failure(isLaunch: boolean, { code, message }: FairlotError): Failure {
  return { ok: false, state: isLaunch ? "TASK_ERROR" : "OPERATION_ERROR", code, message };
}

function toStep(operation: unknown): Step {
  try {
    return checkOperation(operation);
  } catch (error) {
    if (!(error instanceof FairlotError)) throw error;
    return failure(isRecord(operation) && operation.type === "launch", error);
  }
}

function isSound(step: Step): step is wire.GivenOperation {
  return "type" in step;
}

/** The tasks of one call mostly have the same resources, which then cross the wire once. */
function leaveOutRepeats(operations: wire.GivenOperation[]): wire.GivenOperation[] {
  let previous: Bundle | undefined;
  for (const operation of operations) {
    if (operation.consumed === previous) operation.consumed = undefined;
    else previous = operation.consumed;
  }
  return operations;
}

export function checkAcceptedIds(ids: unknown): number[] {
  const offerIds = checkOfferIds(ids);
  if (offerIds.length > 0 && firstRepeated(offerIds) === undefined) return offerIds;
  return mismatch("offers", "one or more different ids", offerIds);
}

export function checkSteps(list: unknown): Step[] {
  return checkList("operations", list, toStep);
}

/** The same array if all are sound. */
export function toSend(steps: Step[]): wire.GivenOperation[] {
  return leaveOutRepeats(steps.every(isSound) ? steps : steps.filter(isSound));
}

export function accept(link: AllocatorLink, ids: unknown, list: unknown, options: unknown): Outcome<OperationResult[]> {
  const offerIds = checkAcceptedIds(ids);
  const steps = checkSteps(list);
  const operations = toSend(steps);
  const command = { offerIds, operations, refuseMs: checkRefusalMs(options), now: link.clock.now() };
  // Without a closure, the steps are garbage at once, and not only when a worker has answered.
  return wire.accept(link, command, operations === steps ? resultsOfSent : resultsAmong(steps));
}

export function resultsOfSent({ count, rejection }: wire.AcceptResult, failures: wire.Failure[]): OperationResult[] {
  const ofOffers = rejection && explainRejection(rejection, {});
  // A stale offer is a race, and not a bad call.
  if (ofOffers && ofOffers.code !== "STALE_OFFER") throw ofOffers;
  const results = new Array<OperationResult>(count);
  for (let i = 0; i < count; i++) results[i] = OK;
  for (const each of failures) {
    const error = each.rejection ? explainRejection(each.rejection, each, "the offer") : ofOffers;
    if (error) results[each.index] = failure(each.taskId !== undefined, error);
  }
  return results;
}

/** Merges in the steps that failed before they were sent. A stale offer is the cause for those too. */
export function resultsAmong(steps: Step[]): typeof resultsOfSent {
  return (result, failures) => {
    const sent = resultsOfSent(result, failures).reverse();
    const stale = result.rejection && explainRejection(result.rejection, {});
    const unsent = (step: Failure): Failure => (stale ? failure(step.state === "TASK_ERROR", stale) : step);
    return steps.map((step) => (isSound(step) ? (sent.pop() ?? OK) : unsent(step)));
  };
}

import { checkFields, checkInteger, checkList, firstRepeated, isRecord, mismatch } from "../checks.js";
import { asRead } from "../common/link.js";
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
const OK: OperationResult = Object.freeze({ ok: true });

type Failure = Extract<OperationResult, { ok: false }>;

/** An operation on its way to the kernel, or one that has failed before that. */
type Step = wire.GivenOperation | Failure;

function checkRefusalMs(options: unknown): number {
  if (options === undefined) return DEFAULT_REFUSAL_SECONDS * 1000;
  const { refuseSeconds: seconds = DEFAULT_REFUSAL_SECONDS } = checkFields("the options", options, REFUSAL_FIELDS);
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

export function accept(link: AllocatorLink, ids: unknown, list: unknown, options: unknown): Outcome<OperationResult[]> {
  const offerIds = checkOfferIds(ids);
  if (offerIds.length === 0 || firstRepeated(offerIds) !== undefined) {
    mismatch("offers", "one or more different ids", offerIds);
  }
  const steps = checkList("operations", list, toStep);
  const operations = leaveOutRepeats(steps.every(isSound) ? steps : steps.filter(isSound));
  const command = { offerIds, operations, refuseMs: checkRefusalMs(options), now: link.clock.now() };
  return wire.accept(link, command, (rejection, failures) => resultsOf(steps, rejection, failures));
}

/** `ofOffers` is why no operation could run, if that is so. `failures` are among the sound steps, in order. */
function resultsOf(steps: Step[], ofOffers: wire.Rejection | undefined, failures: wire.Failure[]): OperationResult[] {
  if (ofOffers) {
    const error = explainRejection(ofOffers, {});
    // A stale offer is a race, and not a bad call.
    if (ofOffers.kind !== "StaleOffer") throw error;
    return steps.map((step) => failure(isSound(step) ? step.type === "launch" : step.state === "TASK_ERROR", error));
  }
  let sent = 0;
  let failed = 0;
  return steps.map((step) => {
    if (!isSound(step)) return step;
    const next = failures[failed];
    if (next?.index !== sent++ || !next.rejection) return OK;
    failed++;
    return failure(step.type === "launch", explainRejection(next.rejection, step, "the offer"));
  });
}

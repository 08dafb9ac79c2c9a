import { checkFields, checkInteger, checkList, firstRepeated, isRecord, mismatch } from "../checks.js";
import { FairlotError } from "../errors.js";
import type { Outcome } from "../kernel/channel.js";
import { NONE, Op, Operation, Status } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import type { Bundle } from "../resources/bundle.js";
import type { AllocatorLink } from "./link.js";
import { type Conversion, type Launch, checkOperation } from "./operations.js";
import { type Rejection, readRejection } from "../common/status.js";
import type { Offer, OperationResult } from "./types.js";

const DEFAULT_REFUSAL_SECONDS = 5;
const LONGEST_REFUSAL_SECONDS = 365 * 24 * 60 * 60;
const REFUSAL_FIELDS = ["refuseSeconds"] as const;
const OK: OperationResult = Object.freeze({ ok: true });

type Failure = Extract<OperationResult, { ok: false }>;

/** An operation on its way to the kernel, or one that has failed before that. */
type Step = Launch | Conversion | (Failure & { operation?: undefined });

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

/** The offers of a cycle, as far as they have been read. */
class Grants {
  readonly offers: Offer[] = [];
  firstId = NONE;

  constructor(readonly link: AllocatorLink) {}
}

export function allocate(link: AllocatorLink): Outcome<Offer[]> {
  const now = link.clock.now();
  link.channel.flush();
  link.begin(Op.Allocate).push(now).end();
  return link.channel.call(readGrants, new Grants(link));
}

/** Ids are consecutive, and an offer that comes again takes its own place. */
function readGrants(results: Results, grants: Grants): Offer[] {
  const { link, offers: made } = grants;
  let id = results.next();
  if (made.length === 0) grants.firstId = id;
  for (const { firstId } = grants; id !== NONE; id = results.next()) made[id - firstId] = link.readOffer(results, id);
  return made;
}

/** The result of ListOffers. */
export function readOffers(link: AllocatorLink, results: Results): { madeAt: number; offer: Offer }[] {
  return results.list(() => ({ madeAt: results.next(), offer: link.readOffer(results, results.next()) }));
}

export function offers(link: AllocatorLink): Outcome<Offer[]> {
  link.begin(Op.ListOffers).end();
  return link.channel.call((results) => readOffers(link, results).map((row) => row.offer));
}

export function decline(link: AllocatorLink, offerIds: unknown, options: unknown): Outcome<void> {
  const ids = checkOfferIds(offerIds);
  const refusalMs = checkRefusalMs(options);
  const now = link.clock.now();
  link.begin(Op.Decline).push(now).push(refusalMs).list(ids).end();
  return link.channel.post();
}

function failure(isLaunch: boolean, { code, message }: Rejection): Failure {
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

export function accept(
  link: AllocatorLink,
  offerIds: unknown,
  operations: unknown,
  options: unknown,
): Outcome<OperationResult[]> {
  const ids = checkOfferIds(offerIds);
  if (ids.length === 0 || firstRepeated(ids) !== undefined) mismatch("offers", "one or more different ids", ids);
  const steps = checkList("operations", operations, toStep);
  const refusalMs = checkRefusalMs(options);
  const now = link.clock.now();

  const sound = steps.every(isSound) ? steps : steps.filter(isSound);
  const writer = link.begin(Op.Accept).push(now).push(refusalMs).list(ids);
  writeSteps(link, sound);
  writer.end();
  if (sound === steps) return link.channel.call(readAccepted, link);
  return link.channel.call((results) => readAccepted(results, link, steps));
}

function isSound(step: Step): step is Launch | Conversion {
  return step.operation !== undefined;
}

function writeSteps(link: AllocatorLink, steps: readonly (Launch | Conversion)[]): void {
  const writer = link.channel.commands.push(steps.length);
  let launched: Bundle | undefined;
  for (const step of steps) {
    if (step.operation === Operation.Launch) {
      const isAgain = step.consumed === launched;
      writer.push(isAgain ? Operation.LaunchAgain : Operation.Launch).push(link.tasks.claim(step.taskId));
      if (!isAgain) link.writeBundle((launched = step.consumed));
    } else {
      writer.push(step.operation);
      link.writeBundle(step.consumed);
      link.writeBundle(step.produced);
      launched = undefined;
    }
  }
}

/** The result says all about the operations that were sent. `steps` is needed only if some failed before that. */
function readAccepted(results: Results, link: AllocatorLink, steps?: Step[]): OperationResult[] {
  const status: Status = results.next();
  const rejection = status === Status.Ok ? undefined : readRejection(link, results, status, {});
  const sent = results.next();
  const outcomes = new Array<OperationResult>(steps ? steps.length : sent);
  for (let i = 0; i < outcomes.length; i++) {
    const step = steps?.[i];
    outcomes[i] = step && !isSound(step) ? { ...step, ...rejection } : readOutcome(link, results, rejection);
  }
  // A stale offer is a race, and not a bad call.
  if (rejection && status !== Status.StaleOffer) throw new FairlotError(rejection.code, rejection.message);
  return outcomes;
}

function readOutcome(link: AllocatorLink, results: Results, offersRejection: Rejection | undefined): OperationResult {
  const slot = results.next();
  const status: Status = offersRejection ? NONE : results.next();
  if (status === Status.Ok) return OK;
  const taskId = slot === NONE ? undefined : link.tasks.unclaim(slot);
  return failure(
    slot !== NONE,
    offersRejection ?? readRejection(link, results, status, { taskId, source: "the offer" }),
  );
}

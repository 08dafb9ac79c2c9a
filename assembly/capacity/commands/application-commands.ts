import { CPUS, Status } from "../../../src/engine/kernel/protocol";
import { UNIT } from "../../resources/entry";
import { answer, answerWith } from "../../wire/answers";
import { input, output } from "../../wire/words";
import { admitAfterFinish, admitTo, mostApplications, mostApplicationsOfUser, obstacle } from "../admission/admission";
import { settings } from "../config/settings";
import { activate, applyTerms, close, leavePending, open, reviewAsks } from "../ledger/lifecycle";
import { dropOutranked, noteTimeHeld } from "../ledger/plans";
import { Terms } from "../ledger/terms";
import { placement } from "../placement/agent-index";
import { advanceTo } from "../schedule/clock";
import { Application, applications } from "../state/application";
import { Ask } from "../state/ask";
import { defaultPartition } from "../state/partition";
import { Queue } from "../state/queue";
import { answerWithLosses, knownApplication, knownLeaf } from "./look-ups";

const stated = new Array<Terms>(0);

export function submit(): void {
  const now = input.number();
  const slot = input.int();
  if (applications.find(slot) !== null) return answer(Status.DuplicateId);
  const queue = knownLeaf(input.int());
  if (queue === null) return;
  const user = input.int();
  const given = input.number();
  if (!readTerms(queue, null) || !accepts(queue, user)) return;
  advanceTo(now);
  const priority = min(isNaN(given) ? queue.rules.defaultPriority : given, settings.maxPriority);
  const application = open(slot, queue, user, i32(priority));
  applyStated(application, false);
  if (obstacle.find(application)) leavePending(application);
  else activate(application);
}

export function ask(): void {
  const now = input.number();
  const application = knownApplication(input.int());
  if (application === null) return;
  const isAdded = input.flag();
  if (!readTerms(application.queue, isAdded ? application : null)) return;
  const hadMaster = application.master !== null;
  advanceTo(now);
  noteTimeHeld(application);
  applyStated(application, isAdded);
  dropOutranked(application);
  if (hadMaster) admitTo(application.queue);
}

export function finish(): void {
  const now = input.number();
  const application = knownApplication(input.int());
  if (application === null) return;
  advanceTo(now);
  answerWithLosses(close(application));
  admitAfterFinish(application.queue);
}

/** Reads all the asks before any takes effect, and writes the status that refuses one. */
function readTerms(queue: Queue, addedTo: Application | null): bool {
  stated.length = 0;
  for (let left = input.int(); left > 0; left--) {
    const terms = Terms.read(queue);
    const known: Ask | null = addedTo === null ? null : addedTo.findAsk(terms.id);
    if (addedTo !== null && !terms.inherit(known, input.int())) return false;
    if (!terms.isSmallEnough(known) || !terms.normalise(queue)) return false;
    stated.push(terms);
  }
  return true;
}

function applyStated(application: Application, isAdded: bool): void {
  let mayOversubscribe = false;
  for (let i = 0; i < stated.length; i++) {
    const known = application.findAsk(stated[i].id);
    const before = known === null ? 0 : known.count;
    const ask = applyTerms(application, stated[i], isAdded);
    if (ask.count > before) placement.noteAsked(ask.shape, ask.count - before);
    if (ask.shape.size.lane(CPUS) > UNIT && !settings.needsFree(CPUS)) mayOversubscribe = true;
  }
  reviewAsks(application);
  answer(Status.Ok);
  output.flag(mayOversubscribe);
}

/** Writes the status that refuses one more application, if there is one. */
function accepts(queue: Queue, user: i32): bool {
  if (queue.rules.isStopped) {
    answerWith(Status.QueueStopped, queue.path);
    return false;
  }
  const ofQueue = mostApplications(queue);
  if (ofQueue === Infinity) return true;
  const leaf = defaultPartition.branchOf(queue);
  const ofUser = mostApplicationsOfUser(queue, ofQueue);
  const isFull = queue.applications.length >= ofQueue;
  if (!isFull && leaf.users.peek(user, leaf).applications < ofUser) return true;
  answerWith(Status.TooManyApplications, queue.path);
  output.number(isFull ? ofQueue : ofUser);
  output.flag(!isFull);
  return false;
}

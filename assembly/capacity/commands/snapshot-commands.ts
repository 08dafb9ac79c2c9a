// What a snapshot and a restore need beyond the ordinary commands.
import { GPUS, NONE, Status } from "../../../src/engine/kernel/protocol";
import { AskFlag, ContainerFlag, Yield } from "../../../src/engine/kernel/queue-protocol";
import { MutableBundle } from "../../resources/mutable-bundle";
import { answer } from "../../wire/answers";
import { readBundle, writeBundle, writeFrozen } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { presumeEndless } from "../ledger/ledger";
import { activate, applyTerms, leavePending, open, reviewAsks } from "../ledger/lifecycle";
import { Terms } from "../ledger/terms";
import { Pattern, workload } from "../placement/workload";
import { applications, bySerial } from "../state/application";
import { Ask } from "../state/ask";
import { call } from "../state/call";
import { byId } from "../state/container";
import { containers } from "../state/container-table";
import { marks } from "../state/marks";
import { policy } from "../state/policy";
import { knownApplication, knownLeaf } from "./look-ups";

const lanes = new MutableBundle();

export function dumpApplications(): void {
  const all = applications.values().sort(bySerial);
  output.int(all.length);
  for (let i = 0; i < all.length; i++) {
    const application = all[i];
    output.int(application.slot);
    output.number(application.serial);
    output.flag(application.isActive);
    output.ints(application.queue.path, application.user.name, application.priority);
    output.number(application.lastTurn);
    output.number(application.servedAt);
    output.int(application.asks.length);
    for (let j = 0; j < application.asks.length; j++) writeAsk(application.asks.at(j));
  }
}

function writeAsk(ask: Ask): void {
  const preference = ask.preference;
  output.int(ask.id);
  writeFrozen(ask.shape.resources);
  output.number(ask.shape.gpuShare);
  output.int(ask.count);
  output.int(ask.order);
  output.ints(
    ask.partition.id,
    ask.shape.constraints,
    ask.flags | (preference !== null && preference.hasRacks ? AskFlag.HasRacks : 0),
  );
  output.number(ask.estimateMs);
  if (preference === null) {
    output.int(0);
    output.int(0);
  } else {
    preference.agents.write();
    preference.racks.write();
  }
  output.number(ask.waitingSince);
  output.number(ask.heldSince);
  output.number(ask.endlessBefore);
  output.int(ask.liftings);
  output.int(ask.yieldedAt === NONE ? Yield.Never : ask.yieldedAt === ask.partition.endings ? Yield.Now : Yield.Before);
  output.number(ask.opportunities);
  output.number(ask.retries);
  output.number(ask.borrowAttempts);
}

/** Containers by id, and then each ask's reservations, oldest first. */
export function dumpContainers(): void {
  const all = containers.values().sort(byId);
  const owners = applications.values().sort(bySerial);
  for (let i = 0; i < owners.length; i++) {
    for (let j = 0; j < owners[i].asks.length; j++) {
      const ask = owners[i].asks.at(j);
      for (let k = 0; k < ask.reservationCount; k++) all.push(ask.reservations![k]);
    }
  }
  output.int(all.length);
  for (let i = 0; i < all.length; i++) {
    const container = all[i];
    container.write();
    output.int(container.flags | (container.isPreempted ? ContainerFlag.Preempted : 0));
    output.number(container.startedAt);
    output.number(container.endsAt);
    output.number(container.mark === null ? Infinity : container.mark!.markedAt);
    container.writeMarkedFor();
  }
}

export function dumpHistory(): void {
  output.flag(policy.isHeartbeat);
  output.number(call.steppedAt);
  // Rounds are a heartbeat's, and a switch to those is news anyway.
  output.number(marks.lastRoundAt);
  output.flag(marks.hasNews || !policy.isHeartbeat);
  output.number(marks.maturesAt);
  output.number(workload.seenSinceWeighing);
  output.number(workload.period);
  output.int(workload.patterns.length);
  for (let i = 0; i < workload.patterns.length; i++) {
    const pattern = workload.patterns[i];
    lanes.setPairs(pattern.low, pattern.high);
    lanes.setLane(GPUS, 0);
    writeBundle(lanes);
    output.number(pattern.lane(GPUS));
    output.int(pattern.constraints);
    output.number(pattern.seen);
    output.number(pattern.weight);
  }
}

export function restoreApplication(): void {
  const slot = input.int();
  const isActive = input.flag();
  if (applications.find(slot) !== null) return answer(Status.DuplicateId);
  const queue = knownLeaf(input.int());
  if (queue === null) return;
  const application = open(slot, queue, input.int(), input.int());
  application.lastTurn = input.number();
  application.servedAt = input.number();
  if (isActive) activate(application);
  else leavePending(application);
  answer(Status.Ok);
}

export function restoreAsk(): void {
  const application = knownApplication(input.int());
  if (application === null) return;
  const ask = applyTerms(application, Terms.read(application.queue), false);
  ask.waitingSince = input.number();
  ask.heldSince = input.number();
  presumeEndless(ask, input.number());
  ask.liftings = input.int();
  const yielded: Yield = input.int();
  ask.yieldedAt = yielded === Yield.Never ? NONE : yielded === Yield.Now ? ask.partition.endings : -Infinity;
  reviewAsks(application);
  ask.opportunities = input.number();
  ask.retries = input.number();
  ask.borrowAttempts = input.number();
  answer(Status.Ok);
}

export function restoreDriver(): void {
  policy.isHeartbeat = input.flag();
  call.steppedAt = input.number();
}

export function restoreHistory(): void {
  marks.lastRoundAt = input.number();
  marks.hasNews = input.flag();
  marks.maturesAt = input.number();
  workload.seenSinceWeighing = input.number();
  workload.period = input.number();
  for (let left = input.int(); left > 0; left--) {
    readBundle(lanes).setLane(GPUS, input.number());
    const pattern = new Pattern(lanes, input.int());
    pattern.seen = input.number();
    pattern.weight = input.number();
    workload.patterns.push(pattern);
  }
  workload.findTypical();
  marks.hasUnreported = input.flag();
}

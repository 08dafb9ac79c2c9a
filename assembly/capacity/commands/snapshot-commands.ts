// What a snapshot and a restore need beyond the ordinary commands.
import { Status } from "../../../src/kernel/protocol";
import { AskFlag } from "../../../src/kernel/queue-protocol";
import { MutableBundle } from "../../resources/mutable-bundle";
import { answer } from "../../wire/answers";
import { readBundle, writeBundle, writeFrozen } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { inOrderOfJoining, queueAgents } from "../agents/queue-agent";
import { Partition, partitionsInOrder } from "../partition";
import { Pattern, workload } from "../placement/workload";
import { history } from "../work/preemption-history";
import { applications, bySerial } from "../work/application";
import { Ask } from "../work/ask";
import { byId } from "../work/container";
import { containers } from "../work/ledger";
import { activate, applyTerms, leavePending, open } from "../work/lifecycle";
import { Terms } from "../work/terms";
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
    output.number(application.lastContainerId);
    output.int(application.asks.length);
    for (let j = 0; j < application.asks.length; j++) writeAsk(application.asks.at(j));
  }
}

function writeAsk(ask: Ask): void {
  const preference = ask.preference;
  output.int(ask.id);
  writeFrozen(ask.shape.resources);
  output.ints(ask.shape.gpuShare, ask.count, ask.order);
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
    all[i].write();
    output.int(all[i].flags);
    output.number(all[i].startedAt);
    output.number(all[i].endsAt);
    output.number(all[i].markedAt);
  }
}

export function dumpHistory(): void {
  output.number(history.lastRoundAt);
  output.flag(history.hasNews);
  output.number(history.maturesAt);
  const promised = history.promised.slice().sort(inOrderOfJoining);
  output.int(promised.length);
  for (let i = 0; i < promised.length; i++) output.int(promised[i].slot);
  output.number(workload.seenSinceWeighing);
  output.number(workload.period);
  output.int(workload.patterns.length);
  for (let i = 0; i < workload.patterns.length; i++) {
    const pattern = workload.patterns[i];
    lanes.setPairs(pattern.low, pattern.high);
    writeBundle(lanes);
    output.int(pattern.constraints);
    output.number(pattern.seen);
    output.number(pattern.weight);
  }
  const holding = partitionsInOrder.filter((partition: Partition): bool => partition.hold.ask !== null);
  output.int(holding.length);
  for (let i = 0; i < holding.length; i++) {
    output.int(holding[i].hold.ask!.application.slot);
    output.int(holding[i].hold.ask!.id);
    output.number(holding[i].hold.overtaken);
    output.flag(holding[i].hold.hasWay);
  }
}

export function restoreApplication(): void {
  const slot = input.int();
  const isActive = input.flag();
  if (applications.find(slot) !== null) return answer(Status.DuplicateId);
  const queue = knownLeaf(input.int());
  if (queue === null) return;
  const application = open(slot, queue, input.int(), input.int());
  application.lastContainerId = input.number();
  if (isActive) activate(application);
  else leavePending(application);
  answer(Status.Ok);
}

export function restoreAsk(): void {
  const application = knownApplication(input.int());
  if (application === null) return;
  const ask = applyTerms(application, Terms.read(application.queue), false, 0);
  ask.waitingSince = input.number();
  ask.opportunities = input.number();
  ask.retries = input.number();
  ask.borrowAttempts = input.number();
  answer(Status.Ok);
}

export function restoreHistory(): void {
  history.lastRoundAt = input.number();
  history.hasNews = input.flag();
  history.maturesAt = input.number();
  for (let left = input.int(); left > 0; left--) {
    const agent = queueAgents.find(input.int());
    if (agent !== null) history.promise(agent);
  }
  workload.seenSinceWeighing = input.number();
  workload.period = input.number();
  for (let left = input.int(); left > 0; left--) {
    const pattern = new Pattern(readBundle(lanes), input.int());
    pattern.seen = input.number();
    pattern.weight = input.number();
    workload.patterns.push(pattern);
  }
  workload.findTypical();
}

export function restoreHold(): void {
  const application = knownApplication(input.int());
  if (application === null) return;
  const ask = application.findAsk(input.int());
  if (ask !== null && ask.stream !== null) {
    ask.partition.hold.ask = ask;
    ask.partition.hold.overtaken = input.number();
    ask.partition.hold.hasWay = input.flag();
  }
  answer(Status.Ok);
}

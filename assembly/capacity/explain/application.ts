// Why an application waits, by the predicates that `schedule` itself uses.
import { NONE } from "../../../src/kernel/protocol";
import { AskFlag, Wait } from "../../../src/kernel/queue-protocol";
import { NO_QUANTITIES, Quantities } from "../../resources/quantities";
import { queueAgents } from "../agents/queue-agent";
import { Partition, partitionsInOrder } from "../partition";
import { obstacle } from "../queues/admission";
import { mayStillHold } from "../schedule/pass";
import { placer } from "../schedule/placer";
import { branchTooSmall, slotsWhenEmpty } from "../schedule/viability";
import { settings } from "../settings";
import { Application } from "../work/application";
import { Ask } from "../work/ask";
import { addTimes } from "../work/stream";
import { explainAgents } from "./agents";
import { Finding, findings, noteForAll, reportFindings } from "./findings";
import { noteIfHopeless } from "./hopeless";
import { explainLenderLimits, explainLimits } from "./limits";

const wanted = new Quantities();

export function explain(application: Application, now: f64): void {
  if (!application.isActive) explainPending(application);
  for (let i = 0; i < application.asks.length; i++) {
    if (application.asks.at(i).count > 0) explainAsk(application.asks.at(i), now);
  }
  reportFindings(application.user.name);
}

function explainPending(application: Application): void {
  // Its limit may have risen since its leaf last looked, which the next `schedule` will see.
  if (!obstacle.find(application)) return;
  const finding = new Finding(obstacle.wait, NONE);
  finding.queue = obstacle.queue!.path;
  finding.agents = queueAgents.size;
  if (obstacle.wait === Wait.ActiveLimit) {
    finding.bound = obstacle.queue!.rules.maxActive;
  } else if (obstacle.wait !== Wait.NoAgents) {
    finding.setAmounts(obstacle.name, obstacle.limit, NO_QUANTITIES, application.master!.shape.size);
    finding.used = obstacle.used;
  }
  findings.push(finding);
}

function explainAsk(ask: Ask, now: f64): void {
  const before = findings.length;
  ask.partition.settle();
  wanted.clear();
  addTimes(wanted, ask.shape.size, ask.batch);
  const lenders = lendersTo(ask);
  const isHopelessAtHome = noteIfHopeless(ask, wanted);
  if (isHopelessAtHome && lenders.length === 0) return;
  findings.length = before;
  if (!ask.application.isActive) return;
  if (ask.stream === null) {
    noteForAll(Wait.MasterFirst, ask, ask.partition);
    return;
  }
  let mayRun = !isHopelessAtHome && !noteIfRefusedIn(ask.partition, ask, now);
  for (let i = 0; i < lenders.length && !mayRun; i++) mayRun = !noteIfRefusedIn(lenders[i], ask, now);
  if (mayRun) findings.length = before;
}

/** The shared partitions in which the ask could run if they were empty. */
function lendersTo(ask: Ask): Array<Partition> {
  const lenders = new Array<Partition>(0);
  if (!ask.partition.isDefault || ask.is(AskFlag.Master)) return lenders;
  for (let i = 0; i < partitionsInOrder.length; i++) {
    const partition = partitionsInOrder[i];
    if (!partition.isShared) continue;
    partition.settle();
    if (settings.isExact && branchTooSmall(partition.branchOf(ask.application.queue), wanted) !== null) continue;
    if (slotsWhenEmpty(partition, ask.shape, ask.batch) >= ask.batch) lenders.push(partition);
  }
  return lenders;
}

function noteIfRefusedIn(partition: Partition, ask: Ask, now: f64): bool {
  const hold = partition.hold;
  const holder = hold.ask;
  // The next pass would drop a holder that no longer is one, but only looking must change nothing.
  if (holder !== null && !(mayStillHold(holder, now) && hold.plan(holder, now))) hold.ask = null;
  placer.prepare(ask, wanted, partition, now);
  const before = findings.length;
  if (partition === ask.partition) {
    explainLimits(ask, now);
  } else if (settings.isExact) {
    explainLenderLimits(ask, partition);
  }
  const meetsLimit = findings.length > before;
  const lacksRoom = explainAgents(ask, partition, now);
  hold.ask = holder;
  return meetsLimit || lacksRoom;
}

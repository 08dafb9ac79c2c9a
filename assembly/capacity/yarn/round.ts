// A heartbeat's preemption. A round selects victims afresh, by the queues' excess. One that is new is marked, and one
// that has been selected for long enough is preempted.
import { isNothing } from "../config/arithmetic";
import { settings } from "../config/settings";
import { preempt } from "../ledger/leaving";
import { end } from "../ledger/ledger";
import { settle } from "../pipeline/settle";
import { Ask } from "../state/ask";
import { Branch } from "../state/branch";
import { call } from "../state/call";
import { Container, byId } from "../state/container";
import { marks } from "../state/marks";
import { Partition, partitionsInOrder } from "../state/partition";
import { isExposed } from "./account";
import { Selection } from "./selection";

let round: u32 = 0;

export function runRoundIfDue(): void {
  const isDue = call.now >= marks.lastRoundAt + settings.preemption.intervalMs;
  if (marks.all.length === 0 && !(isDue && settings.preemption.isOn)) return;
  const contested = contestedPartitions();
  if (contested.length > 0 && !isDue) return;

  marks.maturesAt = Infinity;
  round++;
  for (let i = 0; i < contested.length; i++) selectIn(contested[i]);
  reviewSelected();
  // With nothing at stake this was no round, and the next need not wait for it.
  if (contested.length > 0) marks.lastRoundAt = call.now;
  marks.hasNews = false;
}

/** The next time at which a round could decide something new, or Infinity. */
export function nextRoundAt(): f64 {
  if (!settings.preemption.isOn) return Infinity;
  let time = marks.maturesAt;
  if (marks.hasNews && contestedPartitions().length > 0) time = -Infinity;
  for (let i = 0; i < marks.all.length && settings.preemption.kills; i++) {
    const mark = marks.all.at(i);
    if (!mark.isPreempted) time = min(time, mark.markedAt + settings.preemption.graceMs);
  }
  return max(time, marks.lastRoundAt + settings.preemption.intervalMs);
}

function contestedPartitions(): Array<Partition> {
  return partitionsInOrder.filter((partition: Partition): bool => isContested(partition));
}

/** Whether one leaf waits below its guarantee while another is beyond its own, or has victims still to release. */
function isContested(partition: Partition): bool {
  if (!settings.preemption.isOn) return false;
  settle(partition);
  const branches = partition.branches;
  return (
    branches.some((branch: Branch): bool => isNeedy(branch)) &&
    (branches.some((branch: Branch): bool => branch.queue.isLeaf && isExposed(branch)) ||
      !partition.root.leaving.isZero)
  );
}

/** Its containers that are preempted and not released, by id. */
function doomedIn(partition: Partition): Array<Container> {
  const doomed = new Array<Container>(0);
  for (let i = 0; i < marks.all.length; i++) {
    const container = marks.all.at(i).container;
    if (container.isPreempted && container.agent.partition === partition) doomed.push(container);
  }
  return doomed.sort(byId);
}

function isNeedy(branch: Branch): bool {
  if (!branch.queue.isLeaf || !branch.waits || isNothing(branch.guarantee)) return false;
  for (let i = 0; i < branch.guarantee.length; i++) {
    const name = branch.guarantee.nameAt(i);
    if (settings.counts(name) && branch.held.get(name) < branch.guarantee.amountAt(i)) return true;
  }
  return false;
}

function selectIn(partition: Partition): void {
  const selection = new Selection(partition, round, call.now);
  const doomed = doomedIn(partition);
  for (let i = 0; i < doomed.length; i++) selection.addOne(doomed[i]);
  selectByTargets(selection);
  for (let i = 0; i < selection.victims.length; i++) {
    const victim = selection.victims[i];
    if (victim.isReserved) {
      if (settings.preemption.kills) end(victim);
    } else if (victim.mark === null) {
      marks.of(victim).markedAt = call.now;
      marks.marked.push(victim);
    }
  }
  alignGangs(selection.victims);
}

/** A gang is preempted in one call, once the latest of its warnings has run out. */
function alignGangs(victims: Array<Container>): void {
  const latest = new Map<Ask, f64>();
  const members = victims.filter((each: Container): bool => each.ask.isGang && each.mark !== null);
  for (let i = 0; i < members.length; i++) {
    const ask = members[i].ask;
    latest.set(ask, latest.has(ask) ? max(latest.get(ask), members[i].mark!.markedAt) : members[i].mark!.markedAt);
  }
  for (let i = 0; i < members.length; i++) members[i].mark!.markedAt = latest.get(members[i].ask);
}

function selectByTargets(selection: Selection): void {
  for (let i = 0; i < selection.candidates.length; i++) {
    const container = selection.candidates[i];
    if (!selection.has(container) && selection.isWithinTarget(container) && !selection.isSpared(container)) {
      selection.add(container);
    }
  }
}

function reviewSelected(): void {
  for (let i = marks.all.length - 1; i >= 0; i--) {
    const mark = marks.all.at(i);
    if (mark.isPreempted) continue;
    if (mark.container.selectedIn !== round) marks.lift(mark);
    else if (call.now >= mark.markedAt + settings.preemption.graceMs && settings.preemption.kills) preempt(mark);
  }
}

// A round selects victims afresh. One that is new is marked, and one that has been selected for long enough is preempted.
import { Counter } from "../../../src/kernel/protocol";
import { AskFlag, ContainerFlag } from "../../../src/kernel/queue-protocol";
import { count } from "../../counters";
import { QueueAgent } from "../agents/queue-agent";
import { isNothing } from "../calculator";
import { Partition, partitionsInOrder } from "../partition";
import { Branch } from "../queues/branch";
import { settings } from "../settings";
import { Ask } from "../work/ask";
import { Container, byId } from "../work/container";
import { end } from "../work/ledger";
import { isExposed } from "./account";
import { history } from "../work/preemption-history";
import { Selection } from "./selection";
import { WayMaker } from "./way-maker";

/** What the current command has marked, and preempted. */
export const marked = new Array<Container>(0);
export const preempted = new Array<Container>(0);

let round: u32 = 0;

/**
 * Runs a round if one is due. With `mustFit`, victims must make way for an ask; without, they are YARN's. Returns
 * whether more may be placed now: on an agent that is no longer promised, or on one that is promised despite a hold.
 */
export function preempt(now: f64, mustFit: bool): bool {
  const isDue = now >= history.lastRoundAt + settings.preemption.intervalMs;
  const hasOutstanding = history.marked.length > 0 || history.promised.length > 0;
  if (!hasOutstanding && !(isDue && settings.preemption.isOn)) return false;
  const contested = contestedPartitions();
  if (contested.length > 0 && !isDue) return false;

  const promised = history.withdrawPromises();
  history.maturesAt = Infinity;
  round++;
  for (let i = 0; i < contested.length; i++) selectIn(contested[i], now, mustFit);
  reviewMarks(now);
  // With nothing at stake this was no round, and the next need not wait for it.
  if (contested.length > 0) history.lastRoundAt = now;
  history.hasNews = false;
  for (let i = 0; i < promised.length; i++) if (!promised[i].isPromised) return true;
  return history.promised.some(
    (agent: QueueAgent): bool => agent.partition.hold.ask !== null && !agent.partition.hold.hasWay,
  );
}

/** The next time at which a round could decide something new, or Infinity. */
export function nextRoundAt(): f64 {
  if (!settings.preemption.isOn) return Infinity;
  let time = history.maturesAt;
  if (history.hasNews && contestedPartitions().length > 0) time = -Infinity;
  for (let i = 0; i < history.marked.length && !settings.preemption.observeOnly; i++) {
    const container = history.marked.at(i);
    if (!container.is(ContainerFlag.Preempted)) time = min(time, container.markedAt + settings.preemption.graceMs);
  }
  return max(time, history.lastRoundAt + settings.preemption.intervalMs);
}

function contestedPartitions(): Array<Partition> {
  return partitionsInOrder.filter((partition: Partition): bool => isContested(partition));
}

/** Whether one leaf waits below its guarantee while another is beyond its own, or has victims still to release. */
function isContested(partition: Partition): bool {
  if (!settings.preemption.isOn) return false;
  partition.settle();
  const branches = partition.branches;
  return (
    branches.some((branch: Branch): bool => isNeedy(branch)) &&
    (branches.some((branch: Branch): bool => branch.queue.isLeaf && isExposed(branch)) || hasDoomed(partition))
  );
}

function hasDoomed(partition: Partition): bool {
  for (let i = 0; i < history.marked.length; i++) if (isDoomedIn(history.marked.at(i), partition)) return true;
  return false;
}

function isDoomedIn(container: Container, partition: Partition): bool {
  return container.is(ContainerFlag.Preempted) && container.agent.partition === partition;
}

function isNeedy(branch: Branch): bool {
  if (!branch.queue.isLeaf || branch.children.first === null || isNothing(branch.guarantee)) return false;
  for (let i = 0; i < branch.guarantee.length; i++) {
    const name = branch.guarantee.nameAt(i);
    if (settings.counts(name) && branch.held.get(name) < branch.guarantee.amountAt(i)) return true;
  }
  return false;
}

function selectIn(partition: Partition, now: f64, mustFit: bool): void {
  const selection = new Selection(partition, round, now);
  const doomed = history.marked.toArray().sort(byId);
  for (let i = 0; i < doomed.length; i++) if (isDoomedIn(doomed[i], partition)) selection.addOne(doomed[i]);
  if (mustFit) new WayMaker(selection).run(now);
  else selectByTargets(selection);
  if (settings.preemption.observeOnly) history.withdrawPromises();
  for (let i = 0; i < selection.victims.length; i++) {
    const victim = selection.victims[i];
    if (victim.is(ContainerFlag.Reserved)) {
      if (!settings.preemption.observeOnly) end(victim);
    } else if (victim.markedAt === Infinity) {
      history.mark(victim, now);
      marked.push(victim);
    }
  }
  alignGangs(selection.victims);
}

/** A gang is preempted in one call, once the latest of its warnings has run out. */
function alignGangs(victims: Array<Container>): void {
  const latest = new Map<Ask, f64>();
  const members = victims.filter((each: Container): bool => each.ask.is(AskFlag.Gang) && each.markedAt !== Infinity);
  for (let i = 0; i < members.length; i++) {
    const ask = members[i].ask;
    latest.set(ask, latest.has(ask) ? max(latest.get(ask), members[i].markedAt) : members[i].markedAt);
  }
  for (let i = 0; i < members.length; i++) members[i].markedAt = latest.get(members[i].ask);
}

function selectByTargets(selection: Selection): void {
  for (let i = 0; i < selection.candidates.length; i++) {
    const container = selection.candidates[i];
    if (!selection.has(container) && selection.isWithinTarget(container) && !selection.isSpared(container)) {
      selection.add(container);
    }
  }
}

function reviewMarks(now: f64): void {
  const all = history.marked.toArray().sort(byId);
  for (let i = 0; i < all.length; i++) {
    const container = all[i];
    if (container.is(ContainerFlag.Preempted)) continue;
    if (container.selectedIn !== round) {
      history.unmark(container);
    } else if (now >= container.markedAt + settings.preemption.graceMs && !settings.preemption.observeOnly) {
      container.flags |= ContainerFlag.Preempted;
      preempted.push(container);
      count(Counter.ContainersPreempted);
    }
  }
}

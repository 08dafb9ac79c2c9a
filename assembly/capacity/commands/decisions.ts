// The two commands that place and preempt.
import { Counter, Status } from "../../../src/kernel/protocol";
import { count } from "../../counters";
import { answer } from "../../wire/answers";
import { input, output } from "../../wire/words";
import { activities } from "../heartbeat/activities";
import { runHeartbeat } from "../heartbeat/descent";
import { partitionsInOrder } from "../partition";
import { marked, nextRoundAt, preempt, preempted } from "../preemption/round";
import { admitToAll } from "../queues/admission";
import { lend } from "../schedule/borrowing";
import { runPass } from "../schedule/pass";
import { isWithinGuarantee } from "../schedule/placer";
import { writeContainers } from "../work/container";
import { end, reservations } from "../work/ledger";
import { endPlaced, placed } from "../work/placed";
import { knownAgent } from "./look-ups";

export function schedule(): void {
  const now = input.number();
  count(Counter.Cycles);
  // A pass sees every agent at once, and keeps room in its own way.
  while (reservations.length > 0) end(reservations.at(0));
  admitToAll();
  placeAll(now);
  if (preempt(now, true)) placeAll(now);
  writeOutcome(min(nextRoundAt(), nextYieldAt(now)));
}

export function heartbeat(): void {
  const now = input.number();
  const agent = knownAgent(input.int());
  if (agent === null) return;
  activities.isOn = input.flag();
  count(Counter.Cycles);
  runHeartbeat(agent, now);
  preempt(now, false);
  answer(Status.Ok);
  writeOutcome(nextRoundAt());
  activities.report();
}

function placeAll(now: f64): void {
  const all = partitionsInOrder;
  let from: i32;
  do {
    from = placed.length;
    for (let i = 0; i < all.length; i++) runPass(all[i], now);
    // A user who has been served no longer waits, which raises the others' limits on masters.
  } while (
    hasFreedAsksElsewhere(from) ||
    mayHaveLoosenedHold(from, now) ||
    lendAll(now) ||
    (placed.length > 0 && admitToAll())
  );
}

/** Whether anything was lent. An ask that has borrowed may have been what kept others waiting at home. */
function lendAll(now: f64): bool {
  const all = partitionsInOrder;
  const from = placed.length;
  for (let i = 0; i < all.length; i++) if (all[i].isShared) lend(all[i], now);
  return placed.length > from;
}

/** Whether a master from that place on has started, whose application waits in a partition that may have had its pass. */
function hasFreedAsksElsewhere(from: i32): bool {
  if (partitionsInOrder.length === 1) return false;
  for (let i = from; i < placed.length; i++) {
    const master = placed.at(i).ask;
    if (master !== master.application.master) continue;
    const asks = master.application.asks;
    for (let j = 0; j < asks.length; j++)
      if (asks.at(j).count > 0 && asks.at(j).partition !== master.partition) return true;
  }
  return false;
}

/** Once a hold yields, whom it binds depends on who is within their guarantee, which any placement can change. */
function mayHaveLoosenedHold(from: i32, now: f64): bool {
  for (let i = 0; i < partitionsInOrder.length; i++) {
    const partition = partitionsInOrder[i];
    if (partition.hold.ask === null || partition.hold.yieldsAt > now) continue;
    for (let j = from; j < placed.length; j++) if (placed.at(j).agent.partition === partition) return true;
  }
  return false;
}

/** The next time at which a hold lets another leaf pass. */
function nextYieldAt(now: f64): f64 {
  let time: f64 = Infinity;
  for (let i = 0; i < partitionsInOrder.length; i++) {
    const partition = partitionsInOrder[i];
    const holder = partition.hold.ask;
    if (holder === null || partition.hold.yieldsAt <= now || isWithinGuarantee(holder, holder.stream!.wanted)) continue;
    for (let j = 0; j < partition.branches.length; j++) {
      const branch = partition.branches[j];
      const waits = branch.queue.isLeaf && branch.children.first !== null && branch !== holder.stream!.leaf;
      if (waits) time = min(time, partition.hold.yieldsAt);
    }
  }
  return time;
}

function writeOutcome(nextAt: f64): void {
  endPlaced();
  writeContainers(marked);
  writeContainers(preempted);
  output.number(nextAt);
  marked.length = preempted.length = 0;
}

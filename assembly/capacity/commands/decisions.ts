// The two commands that place and preempt.
import { Counter } from "../../../src/engine/kernel/constants";
import { HeartbeatCommand, ScheduleCommand } from "../../generated/scheduler";
import { count } from "../../wire/counters";
import { end, reservations } from "../ledger/ledger";
import { endPlaced } from "../ledger/placed";
import { dropPlans, plansIn } from "../ledger/plans";
import { reviewEverything, withdrawEverything } from "../ledger/waiting";
import { advanceTo } from "../schedule/clock";
import { runSchedule } from "../schedule/pass";
import { call } from "../state/call";
import { byId } from "../state/container";
import { marks } from "../state/marks";
import { partitionsInOrder } from "../state/partition";
import { policy } from "../state/policy";
import { activities } from "../yarn/activities";
import { runHeartbeat } from "../yarn/descent";
import { nextRoundAt, runRoundIfDue } from "../yarn/round";
import { knownAgent } from "./look-ups";

export function schedule(command: ScheduleCommand): void {
  beginDeciding(command.now, false);
  const nextAt = runSchedule();
  endPlaced(true);
  command.reply(marks.marked.sort(byId), marks.unmarked.sort(byId), marks.preempted.sort(byId), nextAt);
  forgetReported();
}

export function heartbeat(command: HeartbeatCommand): void {
  const agent = knownAgent(command.agentId);
  if (agent === null) return;
  activities.isOn = command.records;
  beginDeciding(command.now, true);
  runHeartbeat(agent);
  runRoundIfDue();
  const nextAt = call.budget > 0 ? nextRoundAt() : command.now;
  endPlaced(false);
  command.reply(marks.marked, marks.unmarked.sort(byId), marks.preempted.sort(byId), nextAt, activities.take());
  forgetReported();
}

export function beginDeciding(now: f64, isHeartbeat: bool): void {
  count(Counter.Cycles);
  advanceTo(now);
  call.beginDeciding();
  if (isHeartbeat !== policy.isHeartbeat) switchDriver(isHeartbeat);
  marks.reportRestored();
}

/** The two keep room in their own ways, and order what waits differently. */
function switchDriver(isHeartbeat: bool): void {
  while (reservations.length > 0) end(reservations.at(0));
  for (let i = 0; i < partitionsInOrder.length; i++) dropPlans(plansIn(partitionsInOrder[i]));
  for (let i = 0; i < marks.all.length; i++) if (!marks.all.at(i).isPreempted) marks.all.at(i).markedFor = null;
  withdrawEverything();
  policy.isHeartbeat = isHeartbeat;
  marks.hasNews = true;
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].root.markAllStale();
  reviewEverything();
}

export function forgetReported(): void {
  marks.marked.length = marks.unmarked.length = marks.preempted.length = 0;
}

// The two commands that place and preempt.
import { Counter, Status } from "../../../src/engine/kernel/protocol";
import { answer } from "../../wire/answers";
import { count } from "../../wire/counters";
import { input, output } from "../../wire/words";
import { end, reservations } from "../ledger/ledger";
import { endPlaced } from "../ledger/placed";
import { dropPlans, plansIn } from "../ledger/plans";
import { reviewEverything, withdrawEverything } from "../ledger/waiting";
import { advanceTo } from "../schedule/clock";
import { runSchedule } from "../schedule/pass";
import { call } from "../state/call";
import { Container, byId, writeContainers } from "../state/container";
import { marks } from "../state/marks";
import { partitionsInOrder } from "../state/partition";
import { policy } from "../state/policy";
import { activities } from "../yarn/activities";
import { runHeartbeat } from "../yarn/descent";
import { nextRoundAt, runRoundIfDue } from "../yarn/round";
import { knownAgent } from "./look-ups";

export function schedule(): void {
  beginDeciding(input.number(), false);
  writeOutcome(runSchedule(), true);
}

export function heartbeat(): void {
  const now = input.number();
  const agent = knownAgent(input.int());
  if (agent === null) return;
  activities.isOn = input.flag();
  beginDeciding(now, true);
  runHeartbeat(agent);
  runRoundIfDue();
  answer(Status.Ok);
  writeOutcome(call.budget > 0 ? nextRoundAt() : now, false);
  activities.report();
}

function beginDeciding(now: f64, isHeartbeat: bool): void {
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

function writeOutcome(nextAt: f64, maySendParts: bool): void {
  endPlaced(maySendParts);
  writeVictims(policy.isHeartbeat ? marks.marked : marks.marked.sort(byId));
  writeContainers(marks.unmarked.sort(byId));
  writeVictims(marks.preempted.sort(byId));
  output.number(nextAt);
  marks.marked.length = marks.unmarked.length = marks.preempted.length = 0;
}

function writeVictims(victims: Array<Container>): void {
  output.int(victims.length);
  for (let i = 0; i < victims.length; i++) {
    victims[i].write();
    victims[i].writeMarkedFor();
  }
}

// A hold would wait in vain for a master whose work it stops, so that work may take held room.
import { Present } from "../filters/views";
import { placed } from "../ledger/placed";
import { Attempt } from "../pipeline/attempt";
import { place } from "../pipeline/commit";
import { settle } from "../pipeline/settle";
import { Application, mastered } from "../state/application";
import { Ask } from "../state/ask";
import { Branch } from "../state/branch";
import { call } from "../state/call";
import { Container, byId } from "../state/container";
import { Partition } from "../state/partition";
import { Hold } from "../state/plan";
import { unitLedBy } from "../state/unit";

const attempt = new Attempt();
const view = new Present();

/** Returns whether it placed anything. */
export function serveAwaitedMasters(partition: Partition): bool {
  const from = placed.length;
  const masters = new Array<Container>(0);
  for (let i = 0; i < mastered.length; i++) {
    const running = mastered.at(i).master!.containers;
    for (let j = 0; j < running.length; j++) {
      if (running.at(j).agent.partition === partition && isAwaited(running.at(j))) masters.push(running.at(j));
    }
  }
  masters.sort(byId);
  for (let i = 0; i < masters.length; i++) while (call.budget > 0 && serveFirst(masters[i].ask.application, partition));
  return placed.length > from;
}

function serveFirst(application: Application, partition: Partition): bool {
  const waiting = new Array<Ask>(0);
  for (let i = 0; i < application.asks.length; i++) {
    const ask = application.asks.at(i);
    if (ask.group !== null && ask.partition === partition && ask !== application.master) waiting.push(ask);
  }
  waiting.sort((a: Ask, b: Ask): i32 => (a.order === b.order ? a.index - b.index : a.order < b.order ? -1 : 1));
  settle(partition);
  for (let i = 0; i < waiting.length; i++) {
    const unit = unitLedBy(waiting[i])!;
    attempt.begin(unit, partition, view.prepare(unit, partition, -Infinity));
    if (place(attempt)) return true;
  }
  return false;
}

function isAwaited(master: Container): bool {
  const plans = master.agent.plans;
  for (let i = 0; plans !== null && i < plans.held.length; i++)
    if (waitsFor(changetype<Hold>(plans.held[i].plan), master)) return true;
  for (let branch: Branch | null = master.leaf; branch !== null; branch = branch.above) {
    for (let i = 0; (branch.isLeaf || branch.hasCeiling) && i < branch.holds.length; i++) {
      if (branch.holds[i].spots.length === 0 && waitsFor(branch.holds[i], master)) return true;
    }
  }
  return false;
}

/** For a hold that keeps room on the master's agent, or a limit that the master is under. */
function waitsFor(hold: Hold, master: Container): bool {
  const lead = hold.unit.lead;
  if (lead.application === master.ask.application || hold.isTimed) return false;
  return master.startedAt <= lead.heldSince && !master.isEndless(lead.endlessBefore);
}

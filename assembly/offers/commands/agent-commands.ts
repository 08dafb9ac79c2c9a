import { KindFlag, NONE, Status } from "../../../src/engine/kernel/protocol";
import { attributeSets } from "../../agents/attributes";
import { nameTooLarge } from "../../agents/exact-sums";
import { Bundle } from "../../resources/bundle";
import { MutableBundle } from "../../resources/mutable-bundle";
import { hasVolumeTwice, reapply } from "../../resources/conversions";
import { answer, answerWith, answerWithBundle } from "../../wire/answers";
import { readBundle } from "../../wire/codec";
import { input } from "../../wire/words";
import { losses } from "../holdings";
import { clusterExcess, clusterTotal, setTotal } from "../ledger";
import { OfferAgent, agents } from "../offer-agent";
import { refusals } from "../refusals";
import { waitingAgents } from "../waiting-agents";
import { knownAgent } from "./look-ups";

const NOTHING = new Bundle();
const total = new MutableBundle();
const scratch = new MutableBundle();

export function addAgent(): void {
  const slot = input.int();
  const attributes = attributeSets.get(input.int());
  readBundle(total);
  if (agents.find(slot) !== null) return answer(Status.DuplicateId);
  if (!mayReplace(NOTHING)) return;
  const agent = new OfferAgent(slot, attributes);
  agents.set(slot, agent);
  setTotal(agent, total);
  answer(Status.Ok);
}

export function updateAgent(): void {
  const agent = knownAgent(input.int());
  if (agent === null) return;
  const attributes = attributeSets.find(input.int());
  if (input.flag()) {
    if (!reapply(agent.total, readBundle(total), scratch)) return answerWithBundle(Status.TotalTooSmall, scratch);
    if (!mayReplace(agent.total)) return;
    if (!total.contains(agent.sumHoldings(scratch, true))) losses.takeFromAgent(agent, false);
    setTotal(agent, total);
  }
  if (attributes !== null && attributes !== agent.attributes) {
    agent.attributes = attributes;
    refusals.clearOn(agent);
    waitingAgents.wake(agent);
  }
  losses.report();
}

export function removeAgent(): void {
  const agent = knownAgent(input.int());
  if (agent === null) return;
  withdraw(agent, true);
  refusals.clearOn(agent);
  setTotal(agent, NOTHING);
  agents.remove(agent.slot);
}

export function deactivateAgent(): void {
  const agent = knownAgent(input.int());
  if (agent !== null) withdraw(agent, false);
}

export function activateAgent(): void {
  const agent = knownAgent(input.int());
  if (agent === null) return;
  agent.active = true;
  waitingAgents.wake(agent);
  answer(Status.Ok);
}

function withdraw(agent: OfferAgent, withTasks: bool): void {
  agent.active = false;
  waitingAgents.remove(agent);
  losses.takeFromAgent(agent, withTasks);
  losses.report();
}

/** Writes the status that refuses `total` in the place of `old`, if there is one. */
function mayReplace(old: Bundle): bool {
  const name = nameTooLarge(old, total, clusterTotal, clusterExcess);
  if (name !== NONE) answerWith(Status.SumTooLarge, name);
  else if ((total.tailFlags & KindFlag.Volume) !== 0 && hasVolumeTwice(total)) answer(Status.DuplicateVolume);
  else return true;
  return false;
}

import { KindFlag, NONE, Status } from "../../../src/engine/kernel/protocol";
import { attributeSets } from "../../agents/attributes";
import { nameTooLarge } from "../../agents/exact-sums";
import { Bundle } from "../../resources/bundle";
import { MutableBundle } from "../../resources/mutable-bundle";
import { answer, answerWith } from "../../wire/answers";
import { readBundle } from "../../wire/codec";
import { input } from "../../wire/words";
import { admitToAll } from "../admission/admission";
import { end } from "../ledger/ledger";
import { dropPlans, dropPlansOn, plansIn } from "../ledger/plans";
import { indexOf } from "../placement/agent-index";
import { Container } from "../state/container";
import { Partition, partitions } from "../state/partition";
import { QueueAgent, agentsByName, queueAgents } from "../state/queue-agent";
import { answerWithLosses, knownAgent } from "./look-ups";

const NOTHING = new Bundle();
const NO_CONTAINERS = new Array<Container>(0);
const total = new MutableBundle();

export function addAgent(): void {
  const slot = input.int();
  const attributes = attributeSets.get(input.int());
  readBundle(total);
  const name = input.int();
  const rack = input.int();
  const partition = partitions.get(input.int());
  if (queueAgents.find(slot) !== null) return answer(Status.DuplicateId);
  if (!mayReplace(partition, NOTHING)) return;
  const agent = new QueueAgent(slot, attributes, name, partition);
  agent.rack = rack;
  queueAgents.set(slot, agent);
  agentsByName.set(name, agent);
  partition.agents.add(agent);
  setTotal(agent, total);
  indexOf(partition).noteTotalOf(agent, true);
  noteChange(agent);
  answer(Status.Ok);
}

/** Containers stay, even if the agent no longer has what they hold. */
export function updateAgent(): void {
  const agent = knownAgent(input.int());
  if (agent === null) return;
  const attributes = attributeSets.find(input.int());
  if (input.flag()) {
    readBundle(total);
    if (!mayReplace(agent.partition, agent.total)) return;
    setTotal(agent, total);
    indexOf(agent.partition).noteTotalOf(agent, false);
  }
  if (attributes !== null) {
    // A claim counts against a preference for the rack that the agent has now.
    dropPlansOn(agent);
    agent.attributes = attributes;
    agent.rack = input.int();
  }
  noteChange(agent);
  answerWithLosses(NO_CONTAINERS);
}

export function removeAgent(): void {
  const agent = knownAgent(input.int());
  if (agent === null) return;
  const partition = agent.partition;
  const lost = agent.containers.toArray();
  dropPlansOn(agent);
  if (agent.reservation !== null) end(agent.reservation!);
  for (let i = 0; i < lost.length; i++) end(lost[i]);
  partition.fitMemory.noteGain(agent);
  setTotal(agent, NOTHING);
  indexOf(partition).remove(agent);
  partition.removeAgent(agent);
  if (partition.agents.length === 0) {
    dropPlans(plansIn(partition));
    partition.forgetHistory();
  }
  agentsByName.delete(agent.name);
  queueAgents.remove(agent.slot);
  answerWithLosses(lost);
}

export function setActive(isActive: bool): void {
  const agent = knownAgent(input.int());
  if (agent === null) return;
  if (agent.active && !isActive) agent.partition.inactiveAgents.add(agent);
  if (!agent.active && isActive) agent.partition.inactiveAgents.remove(agent);
  agent.active = isActive;
  if (!isActive && agent.reservation !== null) end(agent.reservation!);
  noteChange(agent);
  if (isActive) answer(Status.Ok);
  else answerWithLosses(NO_CONTAINERS);
}

function setTotal(agent: QueueAgent, bundle: Bundle): void {
  agent.partition.total.subtractBundle(agent.total, KindFlag.Scalar);
  agent.partition.total.addBundle(bundle, KindFlag.Scalar);
  agent.setTotal(bundle);
  agent.space.setTotal(agent.total);
  if (agent.plans !== null) agent.plans!.forget();
  agent.partition.victims.clear(agent.partition);
}

function noteChange(agent: QueueAgent): void {
  dropPlansOn(agent);
  agent.noteChange();
  agent.partition.noteChange();
  admitToAll();
}

/** Writes the status that refuses `total` in the place of `old`, if sums would no longer be exact. */
function mayReplace(partition: Partition, old: Bundle): bool {
  const name = nameTooLarge(old, total, partition.total);
  if (name !== NONE) answerWith(Status.SumTooLarge, name);
  return name === NONE;
}

// Why agents do not take an ask.
import { GPUS, LANES } from "../../../src/kernel/protocol";
import { AskFlag, Locality, Wait } from "../../../src/kernel/queue-protocol";
import { MutableBundle } from "../../resources/mutable-bundle";
import { Quantities } from "../../resources/quantities";
import { QueueAgent } from "../agents/queue-agent";
import { Space } from "../agents/space";
import { Partition } from "../partition";
import { placer } from "../schedule/placer";
import { drainedOf, emptied, relievedOf } from "../agents/emptied";
import { settings } from "../settings";
import { Ask } from "../work/ask";
import { history } from "../work/preemption-history";
import { findings, noteForAll, noteForOne } from "./findings";

const wanted = new Quantities();
const lacked = new Quantities();
const lacking = new MutableBundle();

/** Returns whether the ask lacks room. The placer must be prepared for it. */
export function explainAgents(ask: Ask, partition: Partition, now: f64): bool {
  const before = findings.length;
  let slots: f64 = 0;
  for (let i = 0; i < partition.agents.length; i++) {
    const agent = partition.agents.at(i);
    const reservation = agent.reservation;
    if (noteIfClosed(ask, agent, Wait.AgentTooSmall)) continue;
    if (!agent.space.fits(ask.shape)) noteFull(ask, agent);
    else if (reservation !== null && reservation.ask !== ask) noteForOne(Wait.Reserved, ask);
    else if (placer.isPromisedAway(agent)) noteForOne(Wait.Promised, ask);
    else if (placer.isHeld(agent, ask.shape)) noteForOne(Wait.Held, ask).other = partition.hold.ask!.application.slot;
    else slots += agent.space.slotsFor(ask.shape);
  }
  // A hold or a preference may let only some of a gang onto an agent that has room for more.
  if (ask.batch > 1 && slots > 0 && !placer.rehearse(ask, now)) slots = min(slots, placer.fitted);
  if (slots >= ask.batch) {
    // The agents that have no room are no reason while others do.
    findings.length = before;
  } else if (ask.is(AskFlag.Gang)) {
    const finding = noteForAll(Wait.GangIncomplete, ask, partition);
    finding.bound = slots;
    finding.wanted = ask.batch;
    if (partition === ask.partition) noteIfMastersAreInTheWay(ask, partition);
  }
  return slots < ask.batch;
}

function noteFull(ask: Ask, agent: QueueAgent): void {
  noteShortage(Wait.NotEnoughFree, ask, agent.space);
  if (history.marked.length > 0 && relievedOf(agent).fits(ask.shape)) noteForOne(Wait.Unreleased, ask);
}

function noteIfMastersAreInTheWay(ask: Ask, partition: Partition): void {
  let slots: f64 = 0;
  for (let i = 0; i < partition.agents.length && slots < ask.batch; i++) {
    const agent = partition.agents.at(i);
    if (agent.isOpenTo(ask.shape)) slots += drainedOf(agent).slotsFor(ask.shape);
  }
  if (slots >= ask.batch) return;
  const finding = noteForAll(Wait.MastersInTheWay, ask, partition);
  finding.bound = slots;
  finding.wanted = ask.batch;
}

/** Notes why no end of containers would let the ask onto the agent. */
export function noteIfClosed(ask: Ask, agent: QueueAgent, ifTooSmall: Wait): bool {
  if (!agent.attributes.satisfy(ask.shape.constraints)) noteForOne(Wait.Constraints, ask);
  else if (!emptied(agent).fits(ask.shape)) noteShortage(ifTooSmall, ask, emptied(agent));
  else if (!agent.active) noteForOne(Wait.AgentInactive, ask);
  else if (ask.is(AskFlag.Strict) && ask.localityOf(agent) === Locality.OffSwitch) noteForOne(Wait.NotPreferred, ask);
  else return false;
  return true;
}

/** GPUs are named first, since they are mostly the scarcest. */
function noteShortage(wait: Wait, ask: Ask, space: Space): void {
  const bundle = ask.shape.bundle;
  const gpus = min(space.free.lane(GPUS), space.gpuRoom);
  if (gpus < ask.shape.gpus) return noteLack(wait, ask, GPUS, gpus, ask.shape.gpus);
  for (let name = 0; name < GPUS; name++) {
    const free = space.free.lane(name);
    if (free < bundle.lane(name) && settings.needsFree(name)) return noteLack(wait, ask, name, free, bundle.lane(name));
  }
  // The other names have no order that lasts, so each is noted. Of ports, only those that it wants count as there.
  lacking.copy(bundle);
  lacking.subtract(space.free);
  for (let name = 0; name < LANES; name++) lacking.setLane(name, 0);
  lacked.setToBundle(lacking);
  wanted.setToBundle(bundle);
  for (let i = 0; i < lacked.length; i++) {
    const name = lacked.nameAt(i);
    if (lacked.amountAt(i) > 0) noteLack(wait, ask, name, wanted.get(name) - lacked.amountAt(i), wanted.get(name));
  }
}

function noteLack(wait: Wait, ask: Ask, name: i32, there: f64, needed: f64): void {
  const finding = noteForOne(wait, ask, name);
  finding.bound = max(finding.bound, there);
  finding.wanted = needed;
}

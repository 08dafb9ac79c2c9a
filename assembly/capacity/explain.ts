// Why an application waits, by the predicates that `schedule` itself uses.
import { GPUS, NONE } from "../../src/kernel/protocol";
import { AskFlag, Locality, Wait } from "../../src/kernel/queue-protocol";
import { MutableBundle } from "../resources/mutable-bundle";
import { NO_QUANTITIES, Quantities } from "../resources/quantities";
import { output } from "../wire/words";
import { QueueAgent, queueAgents } from "./agents/queue-agent";
import { Space } from "./agents/space";
import { dominantName, nameOver } from "./calculator";
import { obstacle } from "./queues/admission";
import { Branch } from "./queues/branch";
import { capOf, limitOf, mayTake, nameNeverAllowed } from "./queues/user-limit";
import { OwnLimits, firstFull, leavesLimitsFor, mayLead } from "./schedule/limits";
import { mayStillHold } from "./schedule/pass";
import { placer } from "./schedule/placer";
import { branchTooSmall, emptied, isViable, slotsWhenEmpty } from "./schedule/viability";
import { settings } from "./settings";
import { Application } from "./work/application";
import { Ask } from "./work/ask";
import { Shape } from "./work/shape";
import { Stream, addTimes } from "./work/stream";

class Finding {
  agents: i32 = 0;
  queue: i32 = NONE;
  other: i32 = NONE;
  name: i32 = NONE;
  bound: f64 = 0;
  used: f64 = 0;
  wanted: f64 = 0;

  constructor(
    readonly wait: Wait,
    readonly ask: i32,
  ) {}

  setAmounts(name: i32, bound: Quantities, used: Quantities, wanted: Quantities): void {
    this.name = name;
    this.bound = bound.get(name);
    this.used = used.get(name);
    this.wanted = wanted.get(name);
  }
}

const findings = new Array<Finding>(0);
const wanted = new Quantities();
const there = new Quantities();
const lacking = new MutableBundle();
const ownLimits = new OwnLimits();

export function explain(application: Application, now: f64): void {
  if (!application.isActive) explainPending(application);
  for (let i = 0; i < application.asks.length; i++) {
    const ask = application.asks.at(i);
    if (ask.count === 0) continue;
    ask.partition.settle();
    wanted.clear();
    addTimes(wanted, ask.shape.size, ask.batch);
    if (isHopeless(ask) || !application.isActive) continue;
    if (ask.stream === null) {
      noteForAll(Wait.MasterFirst, ask);
    } else {
      explainLimits(ask, now);
      explainAgents(ask, now);
    }
  }
  output.int(findings.length);
  for (let i = 0; i < findings.length; i++) {
    const finding = findings[i];
    output.ints(finding.wait, finding.ask, finding.agents);
    output.ints(finding.queue, application.user.name, finding.other);
    output.int(finding.name);
    output.number(finding.bound);
    output.number(finding.used);
    output.number(finding.wanted);
  }
  findings.length = 0;
}

function noteForAll(wait: Wait, ask: Ask): Finding {
  const finding = new Finding(wait, ask.id);
  finding.agents = ask.partition.agents.length;
  finding.queue = ask.application.queue.path;
  findings.push(finding);
  return finding;
}

/** Counts one more agent for the ask's finding of that kind. */
function noteForOne(wait: Wait, ask: Ask, name: i32 = NONE): Finding {
  let i = findings.length - 1;
  while (i >= 0 && findings[i].ask === ask.id && (findings[i].wait !== wait || findings[i].name !== name)) i--;
  if (i < 0 || findings[i].ask !== ask.id) i = findings.push(new Finding(wait, ask.id)) - 1;
  findings[i].name = name;
  findings[i].agents++;
  return findings[i];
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

/** Notes why the ask could not run even on an empty cluster. */
function isHopeless(ask: Ask): bool {
  const partition = ask.partition;
  const leaf = partition.branchOf(ask.application.queue);
  const user = leaf.users.peek(ask.application.user.name, leaf);
  const tooSmall = branchTooSmall(leaf, wanted);
  const overCap = nameNeverAllowed(user, wanted);
  const slots = slotsWhenEmpty(partition, ask.shape, ask.batch);
  const before = findings.length;
  if (!leaf.isAccessible) {
    noteForAll(Wait.PartitionClosed, ask).other = partition.id;
  } else if (partition.agents.length === 0) {
    if (queueAgents.size > 0) noteForAll(Wait.NoAgents, ask).other = partition.id;
    else if (findings.length === 0) findings.push(new Finding(Wait.NoAgents, NONE));
    return true;
  } else if (slots === 0) {
    for (let i = 0; i < partition.agents.length; i++) noteIfClosed(ask, partition.agents.at(i));
  } else if (slots < ask.batch) {
    const finding = noteForAll(Wait.GangTooLarge, ask);
    finding.bound = slots;
    finding.wanted = ask.batch;
  } else if (overCap !== NONE && tooSmall === null) {
    noteForAll(Wait.OverUserLimit, ask).setAmounts(overCap, capOf(user), NO_QUANTITIES, wanted);
  }
  if (tooSmall !== null && leaf.isAccessible) noteMaximum(Wait.OverQueueMaximum, ask, tooSmall, NO_QUANTITIES);
  return findings.length > before;
}

function noteMaximum(wait: Wait, ask: Ask, branch: Branch, used: Quantities): void {
  const finding = noteForAll(wait, ask);
  finding.queue = branch.queue.path;
  finding.setAmounts(nameOver(used, wanted, branch.ceiling), branch.ceiling, used, wanted);
}

function explainLimits(ask: Ask, now: f64): void {
  const stream = ask.stream!;
  const user = stream.user;
  const before = findings.length;
  if (!mayTake(user, wanted)) {
    const limit = limitOf(user);
    const over = settings.isExact ? nameOver(user, wanted, limit) : NONE;
    const name = over === NONE ? dominantName(user, ask.partition.scale) : over;
    noteForAll(Wait.UserAtLimit, ask).setAmounts(name, limit, user, wanted);
  }
  const full = firstFull(stream.leaf, wanted, null);
  if (full !== null) noteMaximum(Wait.QueueAtMaximum, ask, full, full.held);
  const keeper: Stream | null = findings.length > before ? null : findKeeper(stream, now);
  if (keeper !== null) noteForAll(Wait.KeptForEarlier, ask).other = keeper.first.application.slot;
}

/** The earlier ask for which the leaf's own limits keep what this one would need. */
function findKeeper(stream: Stream, now: f64): Stream | null {
  ownLimits.begin(now);
  for (let node = stream.leaf.children.first; node !== stream; node = node!.next) {
    const earlier = changetype<Stream>(node);
    if (isViable(earlier) && !ownLimits.refuses(earlier, true) && mayLead(earlier)) break;
  }
  return ownLimits.refuses(stream, false) ? ownLimits.keeper : null;
}

function explainAgents(ask: Ask, now: f64): void {
  const partition = ask.partition;
  const hold = partition.hold;
  const holder = hold.ask;
  const holds = holder !== null && mayStillHold(holder, now) && hold.plan(holder, now);
  placer.prepare(ask, wanted, partition, now);
  const isBarred = holds && placer.isLate;
  if (
    isBarred &&
    firstFull(ask.stream!.leaf, wanted, null) === null &&
    !leavesLimitsFor(holder!.stream!, ask.stream!)
  ) {
    if (mayTake(ask.stream!.user, wanted)) noteForAll(Wait.KeptForEarlier, ask).other = holder!.application.slot;
  }
  const before = findings.length;
  let slots: f64 = 0;
  for (let i = 0; i < partition.agents.length; i++) {
    const agent = partition.agents.at(i);
    const reservation = agent.reservation;
    if (noteIfClosed(ask, agent)) continue;
    if (!agent.space.fits(ask.shape)) noteShortage(Wait.NotEnoughFree, ask, agent.space);
    else if (reservation !== null && reservation.ask !== ask) noteForOne(Wait.Reserved, ask);
    else if (placer.isPromisedAway(agent)) noteForOne(Wait.Promised, ask);
    else if (isBarred && !hold.permits(agent, ask.shape)) noteForOne(Wait.Held, ask).other = holder!.application.slot;
    else slots += agent.space.slotsFor(ask.shape);
  }
  // The agents that have no room are no reason while others do.
  if (slots >= ask.batch) findings.length = before;
  if (slots >= ask.batch || !ask.is(AskFlag.Gang)) return;
  const finding = noteForAll(Wait.GangIncomplete, ask);
  finding.bound = slots;
  finding.wanted = ask.batch;
}

/** Notes why no end of containers would let the ask onto the agent. */
function noteIfClosed(ask: Ask, agent: QueueAgent): bool {
  if (!agent.attributes.satisfy(ask.shape.constraints)) noteForOne(Wait.Constraints, ask);
  else if (!emptied(agent).fits(ask.shape)) noteShortage(Wait.TooLargeForAgents, ask, emptied(agent));
  else if (!agent.active) noteForOne(Wait.AgentInactive, ask);
  else if (ask.is(AskFlag.Strict) && ask.localityOf(agent) === Locality.OffSwitch) noteForOne(Wait.NotPreferred, ask);
  else return false;
  return true;
}

function noteShortage(wait: Wait, ask: Ask, space: Space): void {
  there.setToBundle(space.free);
  there.set(GPUS, min(there.get(GPUS), space.gpuRoom));
  const name = lackingName(ask.shape, space);
  const finding = noteForOne(wait, ask, name);
  finding.bound = max(finding.bound, there.get(name));
  there.setToBundle(ask.shape.bundle);
  finding.wanted = there.get(name);
}

/** GPUs are named first, since they are mostly the scarcest. */
function lackingName(shape: Shape, space: Space): i32 {
  const bundle = shape.bundle;
  if (there.get(GPUS) < shape.gpus) return GPUS;
  for (let name = 0; name < GPUS; name++)
    if (space.free.lane(name) < bundle.lane(name) && settings.needsFree(name)) return name;
  lacking.copy(bundle);
  lacking.subtract(space.free);
  return lacking.at(0).kind.name;
}

import { AskFlag, MAX_PLACED, Wait } from "../../../src/kernel/queue-protocol";
import { List } from "../../collections/list";
import { settings } from "../config/settings";
import { Present } from "../filters/views";
import { Line } from "../holds/line";
import { putBack } from "../ledger/ledger";
import { placed } from "../ledger/placed";
import { claimedCount, dropHold, holdLedBy } from "../ledger/plans";
import { noteTurn } from "../orders/usage";
import { Attempt } from "../pipeline/attempt";
import { draftUnit, startUnit } from "../pipeline/commit";
import { settle } from "../pipeline/settle";
import { isViable } from "../pipeline/viability";
import { makeClaim, noteLosers } from "../preemption/claiming";
import { displaceClaim } from "../preemption/displacing";
import { rights } from "../preemption/rights";
import { takeBackFresh } from "../preemption/sparing";
import { AskGroup } from "../state/ask-group";
import { Branch } from "../state/branch";
import { call } from "../state/call";
import { Partition } from "../state/partition";
import { Claim } from "../state/plan";
import { QueueAgent } from "../state/queue-agent";
import { Unit } from "../state/unit";
import { User } from "../state/users";
import { ServiceOrder } from "./order";

const attempt = new Attempt();
const view = new Present();
const line = new Line();
const order = new ServiceOrder(line);

export const enum Purpose {
  Serve,
  /** It only finds out what would be claimed. */
  Observe,
  /** It only gives holds to all in line, whom borrowers are about to overtake. */
  Protect,
}

/**
 * The pipeline: it takes the first unit in the order, runs it through the filters, has the placement choose agents, and
 * starts it; again and again. A unit that fails may claim room, or joins the line for a hold, and is passed over.
 */
class Walk {
  private hasChanged: bool = false;
  /** Whether the latest claim ended others. */
  private hasDisplaced: bool = false;
  private purpose: Purpose = Purpose.Serve;
  private readonly passed: List<AskGroup> = new List<AskGroup>();
  /** By leaf: the groups that their user's limit refused, which get another try after each placement there. */
  private readonly atUserLimit: Map<Branch, Array<AskGroup>> = new Map<Branch, Array<AskGroup>>();
  private readonly closed: List<QueueAgent> = new List<QueueAgent>();

  /** Returns whether it changed anything. */
  run(partition: Partition, purpose: Purpose): bool {
    this.hasChanged = false;
    this.purpose = purpose;
    if (purpose !== Purpose.Protect) partition.hasFailedClaim = false;
    settle(partition);
    if (!partition.root.waits) return false;
    partition.fitMemory.beginWalk();
    line.begin(purpose !== Purpose.Observe);
    const claims = purpose === Purpose.Observe || (purpose === Purpose.Serve && settings.preemption.kills);
    order.mayClaim = claims && isContested(partition);
    order.isLineWanted = purpose === Purpose.Protect;
    while (call.budget > 0) {
      const group = order.next(partition);
      if (group === null || !this.serve(group)) break;
    }
    if (purpose === Purpose.Protect) this.hasChanged = line.protectAll(partition);
    while (this.passed.length > 0) this.passed.pop().setPassed(false);
    while (this.closed.length > 0) setClosed(this.closed.pop(), false);
    if (this.atUserLimit.size > 0) this.atUserLimit.clear();
    order.end();
    line.end();
    return this.hasChanged;
  }

  /** Returns whether the walk goes on. It does not once room has come free, since those it has passed may now fit. */
  private serve(group: AskGroup): bool {
    const unit = group.unit;
    const partition = group.leaf.partition;
    const from = placed.length;
    attempt.begin(unit, partition, view.prepare(unit, partition, Infinity));
    const wait = attempt.checkUnit();
    if (wait === Wait.None && this.purpose === Purpose.Serve && this.draft(group)) return this.place(group, from);

    const limit = attempt.reason.limit;
    if (!isViable(unit)) {
      partition.fitMemory.noteHopeless(group);
    } else if (order.mayClaim && claimedCount < MAX_PLACED && rights.find(unit, line.serial)) {
      const user = group.user;
      const claim = this.claim(unit.copy());
      if (claim !== null) return this.enter(claim, user) && !this.hasDisplaced;
      partition.hasFailedClaim = true;
      if (this.hasDisplaced) return false;
    }
    this.passOver(group, wait !== Wait.None && limit === group.user);
    if (wait === Wait.None) line.noteLacking(group);
    else if (limit !== null) line.noteRefused(group, limit);
    return true;
  }

  /** Drafts its first unit, or has it sleep until that may succeed. */
  private draft(group: AskGroup): bool {
    const part = group.largest;
    const memory = group.leaf.partition.fitMemory;
    if (view.wantsSpare && part.count > part.shape.mostThatFit) {
      memory.noteScarce(group, part.shape.mostThatFit);
      return false;
    }
    if (draftUnit(attempt)) return true;
    // Only what holds for any like unit is remembered.
    const isTelling = view.wantsSpare && attempt.failedPart === part && attempt.hardestFirst().at(0) === part;
    if (!isTelling || part.ask === part.ask.application.master) return false;
    if (part.ask.isPinned) memory.notePinned(group, part.ask.preference!.agentsIn(attempt.partition));
    else if (!part.ask.is(AskFlag.Strict)) memory.noteScarce(group, attempt.fitted);
    return false;
  }

  private place(group: AskGroup, from: i32): bool {
    const unit = group.unit;
    const user = group.user;
    const party = group.party;
    this.hasChanged = true;
    line.withdraw(unit.lead, user);
    if (line.isInTheWayOf(user)) {
      putBack(from);
      if (line.protectFrom(user)) return true;
      draftUnit(attempt);
    }
    const wasHolder = holdLedBy(unit.lead) !== null;
    startUnit(unit, from);
    line.noteServed(party, user.leaf.partition);
    if (line.isEmpty) noteTurn(user);
    if (this.atUserLimit.size > 0) this.retryUsersOf(user.leaf);
    return !wasHolder;
  }

  /** The unit's rights must have been found. */
  private claim(unit: Unit): Claim | null {
    const lead = unit.lead;
    const mayDisplace = this.purpose === Purpose.Serve && lead.displacedIn !== call.serial;
    let claim = makeClaim(unit);
    this.hasDisplaced = false;
    while (claim === null && mayDisplace && displaceClaim(lead.partition)) {
      this.hasDisplaced = this.hasChanged = true;
      settle(lead.partition);
      // Victims of its own queues may have been let go.
      if (!rights.find(unit, line.serial)) break;
      claim = makeClaim(unit);
    }
    // Those claims are made again in the next walk, and must then be left alone.
    if (claim === null && this.hasDisplaced) lead.displacedIn = call.serial;
    return claim;
  }

  private enter(claim: Claim, user: User): bool {
    const lead = claim.unit.lead;
    this.hasChanged = true;
    line.withdraw(lead, user);
    noteLosers(claim, line.serial);
    if (this.purpose === Purpose.Observe) return true;
    this.closeShared(claim);
    const hold = holdLedBy(lead);
    if (hold !== null) dropHold(hold);
    return !takeBackFresh(claim) && hold === null;
  }

  /** What its victims leave over may free room that another claim kept. The next walk gives that out, in turn. */
  private closeShared(claim: Claim): void {
    for (let i = 0; i < claim.victims.length; i++) {
      const agent = claim.victims.at(i).container.agent;
      if (agent.partition !== claim.partition || agent.plans!.isClosed || !agent.plans!.isClaimedBeside(claim))
        continue;
      setClosed(agent, true);
      this.closed.push(agent);
    }
  }

  private passOver(group: AskGroup, isAtUserLimit: bool): void {
    group.setPassed(true);
    this.passed.push(group);
    if (!isAtUserLimit) return;
    if (!this.atUserLimit.has(group.leaf)) this.atUserLimit.set(group.leaf, new Array<AskGroup>(0));
    this.atUserLimit.get(group.leaf).push(group);
  }

  private retryUsersOf(leaf: Branch): void {
    if (!this.atUserLimit.has(leaf)) return;
    const groups = this.atUserLimit.get(leaf);
    while (groups.length > 0) {
      const group = groups.pop();
      group.setPassed(false);
      order.resume(group.user);
    }
  }
}

function setClosed(agent: QueueAgent, isClosed: bool): void {
  const plans = agent.plan();
  plans.isClosed = isClosed;
  plans.forgetSpare();
}

/** Whether a claim could find anything: a victim, what victims leave over, or held room. */
function isContested(partition: Partition): bool {
  if (partition.holds.length > 0 || !partition.root.leaving.isZero) return true;
  return partition.branches.some((branch: Branch): bool => branch.isLeaf && branch.isExposed(branch.held, 0));
}

export const walk = new Walk();

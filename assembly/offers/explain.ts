// Why a framework would get no offer now, by the predicates that the cycle itself uses.
import { Capability, Cause, KindFlag, NONE } from "../../src/kernel/protocol";
import { MutableBundle } from "../resources/mutable-bundle";
import { Quantities } from "../resources/quantities";
import { output } from "../wire/words";
import { Allowance } from "./allowance";
import {
  Candidate,
  Stage,
  capabilitiesFor,
  findSurplus,
  isPassedOver,
  isUsable,
  lacksGpuCapability,
  surplus,
} from "./candidate";
import { Framework, Subscription } from "./framework";
import { available } from "./ledger";
import { OfferAgent } from "./offer-agent";
import { refusals } from "./refusals";
import { Role, rootRole } from "./role";

const candidate = new Candidate();
/** The role's allowance, before a candidate takes from it. */
const allowance = new Allowance();
/** All that the framework sees on the agent, whatever the quota. */
const seen = new MutableBundle();
const free = new Quantities();
const total = new Quantities();
const granted = new Quantities();

/** One cause under one role, and the agents that it rules out. */
class Finding {
  agents: i32 = 0;
  /** For refusals: when the first of the agents is clear of them. */
  until: f64 = Infinity;

  constructor(
    readonly cause: Cause,
    /** A name or a capability. */
    readonly detail: i32,
  ) {}
}

export function explain(framework: Framework, agents: Array<OfferAgent>, now: f64): void {
  const count = output.blank();
  const subscriptions = framework.subscriptions.values().filter((each: Subscription): bool => each.subscribed);
  let written = 0;
  if (!framework.active || subscriptions.length === 0 || agents.length === 0) {
    output.int(
      !framework.active ? Cause.FrameworkInactive : subscriptions.length === 0 ? Cause.NoRoles : Cause.NoAgents,
    );
    output.int(agents.length);
    output.int(NONE);
    written = 1;
  } else {
    findSurplus();
    const closed = new Array<OfferAgent>(0);
    for (let i = 0; i < agents.length; i++) if (!isOpenToAny(agents[i], subscriptions)) closed.push(agents[i]);
    for (let i = 0; i < subscriptions.length; i++) written += new Inquiry(subscriptions[i]).run(closed, now);
  }
  output.fill(count, written);
}

function isOpenToAny(agent: OfferAgent, subscriptions: Array<Subscription>): bool {
  for (let i = 0; i < subscriptions.length; i++) {
    const subscription = subscriptions[i];
    if (subscription.suppressed || !agent.active || isPassedOver(subscription, agent)) continue;
    for (let stage = Stage.Guarantees; stage <= Stage.FairShare; stage++) {
      if (makeCandidate(stage, agent, subscription) && candidate.isWanted(agent, subscription)) return true;
    }
  }
  return false;
}

function makeCandidate(stage: Stage, agent: OfferAgent, subscription: Subscription): bool {
  if (!candidate.prepare(stage, agent, subscription.role)) return false;
  candidate.complete(stage, agent, subscription.role, subscription.capabilities);
  return true;
}

/** The causes under one role, on agents that are closed to the framework. */
class Inquiry {
  private findings: Map<i64, Finding> = new Map<i64, Finding>();

  constructor(private subscription: Subscription) {}

  /** Writes the findings, and returns their number. */
  run(agents: Array<OfferAgent>, now: f64): i32 {
    allowance.findRoom(this.subscription.role);
    allowance.findUnmet(this.subscription.role);
    for (let i = 0; i < agents.length; i++) this.examine(agents[i]);
    const findings = this.findings.values();
    for (let i = 0; i < findings.length; i++) this.write(findings[i], now);
    return findings.length;
  }

  private note(cause: Cause, detail: i32 = 0): Finding {
    const key = (i64(cause) << 32) | detail;
    if (!this.findings.has(key)) this.findings.set(key, new Finding(cause, detail));
    const finding = this.findings.get(key);
    finding.agents++;
    return finding;
  }

  private examine(agent: OfferAgent): void {
    const subscription = this.subscription;
    if (subscription.suppressed) this.note(Cause.Suppressed);
    else if (!agent.active) this.note(Cause.AgentInactive);
    else if (!agent.attributes.satisfy(subscription.constraints)) this.note(Cause.Constraints);
    else if (lacksGpuCapability(subscription, agent)) this.note(Cause.MissingCapability, Capability.Gpus);
    else this.examineCandidates(agent);
  }

  private examineCandidates(agent: OfferAgent): void {
    const subscription = this.subscription;
    let refusedUntil: f64 = Infinity;
    granted.clear();
    for (let stage = Stage.Guarantees; stage <= Stage.FairShare; stage++) {
      if (!makeCandidate(stage, agent, subscription)) continue;
      if (subscription.floor.isMetBy(candidate.bundle)) {
        refusedUntil = min(refusedUntil, refusals.coveredUntil(agent, subscription, candidate.bundle));
      }
      free.clear();
      free.addBundle(candidate.bundle, KindFlag.Plain);
      granted.raiseTo(free);
    }
    if (refusedUntil < Infinity) {
      const finding = this.note(Cause.Refused);
      finding.until = min(finding.until, refusedUntil);
    }
    this.examineWhatIsSeen(agent);
    this.examineQuota(agent);
  }

  private examineWhatIsSeen(agent: OfferAgent): void {
    const subscription = this.subscription;
    let lacking = 0;
    let hasOthersReservation = false;
    seen.copyPlain(agent.free);
    for (let i = 0; i < agent.free.size; i++) {
      const entry = agent.free.at(i);
      const needed = capabilitiesFor(entry.kind) & ~subscription.capabilities;
      if (!isUsable(entry.kind, subscription.role)) hasOthersReservation = true;
      else if (needed !== 0) lacking |= needed;
      else if (!entry.kind.is(KindFlag.Plain)) seen.addEntry(entry);
    }
    if (subscription.floor.isMetBy(seen)) return;
    if (agent.free.isEmpty) this.note(Cause.NothingFree);
    if (!seen.isEmpty) this.note(Cause.BelowFloor);
    if (hasOthersReservation) this.note(Cause.ReservedForOthers);
    for (; lacking !== 0; lacking &= lacking - 1) this.note(Cause.MissingCapability, lacking & -lacking);
  }

  /** Names the limits and the headroom that leave nothing of a name, or less than the floor asks for. */
  private examineQuota(agent: OfferAgent): void {
    free.clear();
    free.addBundle(agent.free, KindFlag.Plain);
    total.clear();
    total.addBundle(agent.total, KindFlag.Plain);
    for (let i = 0; i < total.length; i++) {
      const name = total.nameAt(i);
      const least = max(1, this.subscription.floor.mostOf(name));
      const there = free.get(name);
      const room = allowance.room.get(name);
      const unclaimed = surplus.get(name) + allowance.unmet.get(name);
      const isCut = granted.get(name) < min(there, least);
      // A limit counts even where too little is free, since freeing more would not help. And an indivisible disk
      // can be cut although there is room enough, so the tighter of the two is always named.
      const isLimited = room < min(total.amountAt(i), least) || (isCut && room < there && room <= unclaimed);
      if (isLimited) this.note(Cause.Limit, name);
      if (isCut && (!isLimited || unclaimed < min(room, least))) this.note(Cause.Headroom, name);
    }
  }

  private write(finding: Finding, now: f64): void {
    const cause = finding.cause;
    const name = finding.detail;
    output.int(cause);
    output.int(finding.agents);
    output.int(this.subscription.role.id);
    if (cause === Cause.MissingCapability) output.int(finding.detail);
    else if (cause === Cause.BelowFloor) this.subscription.floor.write();
    else if (cause === Cause.Refused) output.number(finding.until - now);
    else if (cause === Cause.Limit) writeLimit(this.subscription.role, name);
    else if (cause === Cause.Headroom) {
      output.int(name);
      output.number(rootRole.quota!.needBelow.get(name));
      output.number(available.get(name));
    }
  }
}

function writeLimit(role: Role, name: i32): void {
  const limiting = allowance.limiterOf(role, name);
  output.int(name);
  output.int(limiting.id);
  output.number(limiting.quota!.limits.get(name));
  output.number(limiting.findConsumed().get(name));
  output.number(allowance.room.get(name));
}

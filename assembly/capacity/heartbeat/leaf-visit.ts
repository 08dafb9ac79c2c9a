import { NONE } from "../../../src/kernel/protocol";
import { AskFlag, Hindrance, Locality, Verdict } from "../../../src/kernel/queue-protocol";
import { Quantities } from "../../resources/quantities";
import { QueueAgent, queueAgents } from "../agents/queue-agent";
import { compareShares, nameOver } from "../calculator";
import { defaultPartition } from "../partition";
import { Branch } from "../queues/branch";
import { hadoopLimitOf } from "../queues/hadoop-user-limit";
import { mayTake } from "../queues/user-limit";
import { User } from "../queues/users";
import { firstFull } from "../schedule/limits";
import { emptied } from "../agents/emptied";
import { settings } from "../settings";
import { DEMAND, wanting } from "../work/appetite";
import { Application } from "../work/application";
import { Ask } from "../work/ask";
import { AskOrder } from "../work/ask-order";
import { activities } from "./activities";
import { hasWaitedFor } from "./delay";
import { mayAdd, placeOrReserve } from "./reserving";

/** How the turn of an ask ends. */
const enum Turn {
  /** It has a container or a reservation. */
  Served,
  NextAsk,
  NextApplication,
  /** It and the rest of its stream are refused by their user's limit. */
  NextStream,
  LeaveLeaf,
}

const order = new AskOrder();
/** The reservations that the application could trade, and its leaf's and its user's use without them. */
const credit = new Quantities();
const net = new Quantities();
const need = new Quantities();

/** One descent's visit to a leaf, which ends with the first container or reservation. */
export class LeafVisit {
  verdict: Verdict = Verdict.Skipped;
  hindrance: Hindrance = Hindrance.None;

  constructor(
    public agent: QueueAgent,
    public isBorrowing: bool,
    public now: f64,
  ) {}

  run(leaf: Branch, limit: Quantities): void {
    this.verdict = Verdict.Skipped;
    this.hindrance = Hindrance.UserAtLimit;
    const mayReuse = !activities.isOn && !this.isBorrowing;
    if (mayReuse && leaf.usersRefusedAt === leaf.version) return;
    const isAtLimit = !settings.isExact && compareShares(leaf.held, limit, leaf.partition.scale) >= 0;
    let skipped: Application | null = null;
    let areAllRefused = mayReuse;
    order.begin(this.isBorrowing ? defaultPartition.branchOf(leaf.queue) : leaf);
    for (let ask = order.next(wanting(DEMAND)); ask !== null; ask = order.next(wanting(DEMAND))) {
      const turn = ask.application === skipped ? Turn.NextAsk : this.serve(ask, leaf, limit, isAtLimit);
      if (turn === Turn.Served || turn === Turn.LeaveLeaf) return;
      // At the limit, any application without reservations ends the visit, whoever its user is.
      if (turn === Turn.NextStream && !isAtLimit && !activities.isOn) continue;
      if (turn === Turn.NextApplication) skipped = ask.application;
      if (turn !== Turn.NextStream) this.hindrance = Hindrance.None;
      areAllRefused = false;
      order.revisit(ask.next);
    }
    if (areAllRefused) leaf.usersRefusedAt = leaf.version;
  }

  private serve(ask: Ask, leaf: Branch, limit: Quantities, isAtLimit: bool): Turn {
    credit.clear();
    if (settings.heartbeat.continueLooking) ask.application.findReserved(leaf.partition, credit);
    net.copy(leaf.held);
    net.subtract(credit);
    if (isAtLimit && compareShares(net, limit, leaf.partition.scale) >= 0)
      return this.leave(ask, Hindrance.QueueAtMaximum);

    const wanted = ask.stream!.wanted;
    const user = this.isBorrowing ? leaf.users.peek(ask.application.user.name, leaf) : ask.stream!.user;
    if (!this.passesUserLimit(ask, user)) {
      // Whoever holds reservations may pass where the user's other applications do not.
      return skip(ask, Hindrance.UserAtLimit, user.reservations === 0 ? Turn.NextStream : Turn.NextAsk);
    }
    if (!this.agent.isOpenTo(ask.shape)) return skip(ask, Hindrance.Constraints, Turn.NextAsk);
    if (this.isBorrowing && ask.is(AskFlag.Master))
      return skip(ask, Hindrance.MasterCannotBorrow, Turn.NextApplication);
    if (!settings.heartbeat.continueLooking && !mayAdd(ask)) return skip(ask, Hindrance.ReservationRule, Turn.NextAsk);
    if (nameOver(net, wanted, limit) !== NONE) return this.lackRoom(ask, leaf);
    if (ask.partition.isDefault) ask.borrowAttempts++;
    if (this.isBorrowing && ask.borrowAttempts < queueAgents.size)
      return skip(ask, Hindrance.UnlabelledFirst, Turn.NextApplication);

    for (let i = 0; i < wanted.length; i++) {
      const name = wanted.nameAt(i);
      if (wanted.amountAt(i) === 0 || !settings.counts(name)) continue;
      need.set(name, max(need.get(name), leaf.held.get(name) + wanted.amountAt(i) - limit.get(name)));
    }
    return this.serveWithinLimits(ask);
  }

  /** Leaves in `need` what the user is over its limit by. */
  private passesUserLimit(ask: Ask, user: User): bool {
    need.clear();
    const wanted = ask.stream!.wanted;
    if (settings.isExact) {
      if (this.isBorrowing || mayTake(user, wanted)) return true;
      // Trading a reservation for a container takes nothing more.
      need.copy(wanted);
      return !credit.isZero && ask.reservationCount > 0;
    }
    if (!this.isBorrowing && mayTake(user, wanted)) return true;
    if (!this.isBorrowing && credit.isZero) return false;
    const scale = user.leaf.partition.scale;
    const limit = hadoopLimitOf(user, this.isBorrowing);
    if (compareShares(user, limit, scale) <= 0) return true;
    need.copy(user);
    need.subtract(credit);
    const passes = compareShares(need, limit, scale) <= 0;
    need.clear();
    for (let i = 0; i < user.length; i++) {
      const name = user.nameAt(i);
      if (settings.counts(name)) need.set(name, max(0, user.amountAt(i) - limit.get(name)));
    }
    return passes;
  }

  /** The leaf is blocked, and keeps its room from its siblings. Exactly, it is so only where waiting could help. */
  private lackRoom(ask: Ask, leaf: Branch): Turn {
    if (settings.isExact) {
      if (firstFull(leaf, ask.stream!.wanted, null) !== null) return skip(ask, Hindrance.QueueAtMaximum, Turn.NextAsk);
      if (emptied(this.agent).slotsFor(ask.shape) < ask.batch) return skip(ask, Hindrance.AgentTooSmall, Turn.NextAsk);
    }
    return this.leave(ask, Hindrance.NoHeadroom);
  }

  private serveWithinLimits(ask: Ask): Turn {
    let locality = ask.localityOf(this.agent);
    if (ask.is(AskFlag.Strict) && locality === Locality.OffSwitch)
      return skip(ask, Hindrance.NotPreferred, Turn.NextAsk);
    ask.opportunities++;
    // The wait for any agent can be shorter than that for a rack. The container then counts as off-switch.
    if (!ask.is(AskFlag.Strict) && !hasWaitedFor(ask, locality)) locality = Locality.OffSwitch;
    if (!hasWaitedFor(ask, locality)) return skip(ask, Hindrance.LocalityDelay, Turn.NextApplication);
    const verdict = placeOrReserve(ask, this.agent, locality, need, this.now);
    if (verdict === Verdict.Rejected) return Turn.NextApplication;
    this.verdict = verdict;
    this.hindrance = Hindrance.None;
    return Turn.Served;
  }

  private leave(ask: Ask, hindrance: Hindrance): Turn {
    this.hindrance = hindrance;
    return skip(ask, hindrance, Turn.LeaveLeaf);
  }
}

function skip(ask: Ask, hindrance: Hindrance, turn: Turn): Turn {
  activities.note(ask, Verdict.Skipped, hindrance);
  return turn;
}

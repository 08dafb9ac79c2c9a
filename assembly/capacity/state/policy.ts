// The variants of the policy that options choose among. Each is chosen once, by `configure`.
import { QueueRules } from "../../generated/scheduler";
import { Quantities } from "../../resources/quantities";
import { Arithmetic } from "../config/settings";
import { Application } from "./application";
import { Ask } from "./ask";
import { Branch } from "./branch";
import { Partition } from "./partition";
import { User } from "./users";

/** How queues and users are measured and limited: exactly, or as one of Hadoop's calculators does. */
export abstract class Calculator {
  /** Whether a guarantee is cut to its maximum, and passed down the tree unrounded. */
  dividesExactly: bool = false;
  /** Whether the applications of a fair leaf that hold nothing take turns in a heartbeat too. */
  rotatesIdle: bool = false;
  /** Whether an ask that could never run makes its user active. */
  countsHopelessAsks: bool = false;
  /** Whether applications become active while there are no agents. */
  admitsWithoutAgents: bool = false;
  /** Whether a heartbeat keeps room from other queues for an ask that a maximum or the agent would refuse anyway. */
  blocksInVain: bool = false;

  constructor(readonly arithmetic: Arithmetic) {}

  /** Sets the scale of a branch that has a guarantee. */
  abstract findScale(branch: Branch): void;
  /** What a fair leaf ranks applications by. */
  abstract holdingsOf(application: Application, partition: Partition): f64;
  /** The leaf's part of `maxApplications`. */
  abstract fractionOf(leaf: Branch): f64;

  /** False if no user can be refused under these rules. */
  abstract limitsUsers(rules: QueueRules): bool;
  abstract mayTake(user: User, wanted: Quantities): bool;
  /** The same for a user who holds only the master of that work. */
  mayTakeForMaster(user: User, wanted: Quantities): bool {
    return this.mayTake(user, wanted);
  }
  /** What the user may never pass. The result is overwritten by the next call. */
  abstract capOf(user: User): Quantities;
  /** The limit as it now stands, for reports. The result is overwritten by the next call. */
  abstract limitOf(user: User): Quantities;
  /** The name in which the user's limit refuses what is wanted. */
  abstract nameOverLimit(user: User, wanted: Quantities): i32;
  /** Whether each user's masters have a limit of their own in that name. */
  abstract limitsMastersOfUser(leaf: Branch, name: i32): bool;

  /** In a heartbeat: whether a queue is refused, whatever it asks for. */
  abstract isAtLimit(used: Quantities, limit: Quantities, scale: Quantities): bool;
  /** In a heartbeat: whether the user passes by giving up `excess`, which it sets, of the reservations in `credit`. */
  abstract passesByTrading(user: User, ask: Ask, credit: Quantities, excess: Quantities): bool;
}

/** The order of a leaf's applications. */
export abstract class ApplicationOrder {
  constructor(
    /** Whether it goes by what applications hold. Users then take turns, and priorities have no effect. */
    readonly isFair: bool,
  ) {}

  /** The lowest is served first. */
  abstract standingOf(application: Application, partition: Partition): f64;
}

class Policy {
  /** The first command sets it. */
  calculator: Calculator = changetype<Calculator>(0);
  /** Whether `heartbeat` decided last, and not `schedule`. It knows no turns, units or plans. */
  isHeartbeat: bool = false;
  /** Whether a dispatcher drives it. Its applications never end, so those of one priority in a fifo leaf take turns. */
  countsTurns: bool = false;
}

export const policy = new Policy();

/** Whether the user's limit allows that much more. @inline */
export function mayTake(user: User, wanted: Quantities): bool {
  return !user.leaf.limitsUsers || policy.calculator.mayTake(user, wanted);
}

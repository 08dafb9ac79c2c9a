// The limits of queues and users, as `schedule` applies them.
import { NONE } from "../../../src/kernel/protocol";
import { AskFlag } from "../../../src/kernel/queue-protocol";
import { Quantities } from "../../resources/quantities";
import { nameOver } from "../calculator";
import { Branch } from "../queues/branch";
import { mayTake } from "../queues/user-limit";
import { User } from "../queues/users";
import { Stream } from "../work/stream";
import { isEntitled } from "./hold";

const sum = new Quantities();

/** What is wanted, and in those same names what is kept for another. The result is overwritten by the next call. */
export function beside(wanted: Quantities, kept: Stream | null): Quantities {
  if (kept === null) return wanted;
  sum.clear();
  for (let i = 0; i < wanted.length; i++) {
    if (wanted.amountAt(i) > 0) sum.set(wanted.nameAt(i), wanted.amountAt(i) + kept.wanted.get(wanted.nameAt(i)));
  }
  return sum;
}

function hasRoom(branch: Branch, wanted: Quantities): bool {
  return !branch.hasCeiling || nameOver(branch.held, wanted, branch.ceiling) === NONE;
}

/** The nearest queue from this one up that has no room, beside what it keeps for the holder if that is below it. */
export function firstFull(from: Branch | null, wanted: Quantities, holder: Stream | null): Branch | null {
  for (let branch = from; branch !== null; branch = branch!.above) {
    if (!branch.hasCeiling) continue;
    if (!hasRoom(branch, holder !== null && holder.leaf.isWithin(branch) ? beside(wanted, holder) : wanted))
      return branch;
  }
  return null;
}

export function passesOwnLimits(stream: Stream): bool {
  return mayTake(stream.user, stream.wanted) && hasRoom(stream.leaf, stream.wanted);
}

/** Whether the stream leaves what the holder will need of its queues' and its user's limits. */
export function leavesLimitsFor(holder: Stream, stream: Stream): bool {
  if (holder.user === stream.user && !mayTake(stream.user, beside(stream.wanted, holder))) return false;
  return firstFull(stream.leaf, stream.wanted, holder) === null;
}

/** A strict ask is never entitled, so as a head or a keeper it would only take that place from the asks behind it. */
export function mayLead(stream: Stream): bool {
  return (stream.flags & AskFlag.Strict) === 0;
}

/**
 * A leaf's own limits, during one walk of its asks. The first ask that its maximum refuses, and the first that a
 * user's limit refuses, keep what they need from later asks if they are entitled to.
 */
export class OwnLimits {
  /** Whether an ask has been refused only for what an earlier one keeps, and the latest such earlier one. */
  keeper: Stream | null = null;
  private now: f64 = 0;
  private firstOverMaximum: Stream | null = null;
  private firstOfUser: Map<User, Stream> = new Map<User, Stream>();

  begin(now: f64): void {
    this.now = now;
    this.keeper = this.firstOverMaximum = null;
    if (this.firstOfUser.size > 0) this.firstOfUser.clear();
  }

  /** Only the asks before the first that passes may keep anything, which is what `mayKeep` says. */
  refuses(stream: Stream, mayKeep: bool): bool {
    const user = stream.user;
    mayKeep = mayKeep && mayLead(stream);
    const ofUser = this.firstOfUser.size > 0 && this.firstOfUser.has(user) ? this.firstOfUser.get(user) : null;
    if (!mayTake(user, stream.wanted)) {
      if (mayKeep && ofUser === null) this.firstOfUser.set(user, stream);
      return true;
    }
    if (!hasRoom(user.leaf, stream.wanted)) {
      if (mayKeep && this.firstOverMaximum === null) this.firstOverMaximum = stream;
      return true;
    }
    const ofLeaf = this.firstOverMaximum;
    if (this.keeps(ofUser) && !mayTake(user, beside(stream.wanted, ofUser))) this.keeper = ofUser;
    else if (this.keeps(ofLeaf) && !hasRoom(user.leaf, beside(stream.wanted, ofLeaf))) this.keeper = ofLeaf;
    else return false;
    return true;
  }

  @inline
  private keeps(stream: Stream | null): bool {
    return stream !== null && isEntitled(stream.first, this.now);
  }
}

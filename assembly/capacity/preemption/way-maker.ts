import { Quantities } from "../../resources/quantities";
import { compareShares } from "../calculator";
import { Branch } from "../queues/branch";
import { hadoopLimitOf } from "../queues/hadoop-user-limit";
import { mayTake } from "../queues/user-limit";
import { User } from "../queues/users";
import { OwnLimits, mayLead } from "../schedule/limits";
import { isViable } from "../schedule/viability";
import { settings } from "../settings";
import { DEMAND, wanting } from "../work/appetite";
import { Ask } from "../work/ask";
import { AskOrder } from "../work/ask-order";
import { Stream } from "../work/stream";
import { Clearing, Reach } from "./clearing";
import { Selection } from "./selection";

const order = new AskOrder();
const ownLimits = new OwnLimits();

/** Decides which waiting asks get victims: those within their queue's guarantee that a pass would then place. */
export class WayMaker {
  /** What each user has been found room for. */
  private granted: Map<User, Quantities> = new Map<User, Quantities>();
  private hasMadeWay: bool = false;

  constructor(
    private selection: Selection,
    private clearing: Clearing = new Clearing(selection),
  ) {}

  run(now: f64): void {
    const partition = this.selection.partition;
    const holder = partition.hold.ask;
    this.clearing.begin();
    if (holder !== null) this.serveAsk(holder);
    partition.hold.hasWay = this.hasMadeWay;
    if (holder !== null && !this.hasMadeWay) {
      const stream = holder.stream!;
      if (stream.leaf.isGuaranteed(stream.leaf.held, stream.wanted)) this.clearing.unservedHolder = stream;
    }
    this.serveWithin(partition.root, holder, now);
  }

  private serveWithin(branch: Branch, served: Ask | null, now: f64): void {
    if (!branch.queue.isLeaf) {
      for (let child = branch.children.first; child !== null; child = child!.next) {
        this.serveWithin(changetype<Branch>(child), served, now);
      }
      return;
    }
    // Room made in the holder's own leaf would only be held for it.
    const isHeld = served !== null && !this.selection.partition.hold.hasWay && served.stream!.leaf === branch;
    if (!branch.isAccessible || isHeld) return;
    order.begin(branch);
    ownLimits.begin(now);
    let mayKeep = true;
    for (let ask = order.next(wanting(DEMAND)); ask !== null; ask = order.next(wanting(DEMAND))) {
      if (!isViable(ask.stream!) || ownLimits.refuses(ask.stream!, mayKeep)) continue;
      if (mayLead(ask.stream!)) mayKeep = false;
      if (ask === served || this.serveAsk(ask)) order.revisit(ask.next);
    }
  }

  /** Returns whether all that it wants will fit. */
  private serveAsk(ask: Ask): bool {
    const stream = ask.stream!;
    let left = ask.count;
    this.clearing.beginAsk(ask);
    while (left > 0 && this.serveBatch(stream)) left -= stream.batch;
    this.clearing.endAsk();
    return left === 0;
  }

  private serveBatch(stream: Stream): bool {
    const clearing = this.clearing;
    const account = this.selection.accounts[stream.leaf.queue.index];
    const isThrottled = settings.preemption.roundFraction < 1 || settings.preemption.reclaimFraction < 1;
    if (!stream.leaf.isGuaranteed(account.projected, stream.wanted) || !this.mayBeGranted(stream)) return false;
    while (!clearing.serveBatch(stream, account)) {
      // A throttled round goes beyond its targets only so that something gets to run.
      if (clearing.reach === Reach.Masters || (isThrottled && this.hasMadeWay)) return false;
      clearing.reach++;
    }
    this.granted.get(stream.user).add(stream.wanted);
    this.hasMadeWay = true;
    if (isThrottled) clearing.reach = Reach.Targets;
    return true;
  }

  private mayBeGranted(stream: Stream): bool {
    const user = stream.user;
    if (!this.granted.has(user)) this.granted.set(user, new Quantities());
    const granted = this.granted.get(user);
    granted.add(stream.wanted);
    const mayBe = settings.isExact ? mayTake(user, granted) : isUnderHadoopLimit(user, granted, stream.wanted);
    granted.subtract(stream.wanted);
    return mayBe;
  }
}

const projected = new Quantities();

function isUnderHadoopLimit(user: User, granted: Quantities, last: Quantities): bool {
  projected.copy(user);
  projected.add(granted);
  projected.subtract(last);
  return compareShares(projected, hadoopLimitOf(user), user.leaf.partition.scale) <= 0;
}

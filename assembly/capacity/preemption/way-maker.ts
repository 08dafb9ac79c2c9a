import { NONE } from "../../../src/kernel/protocol";
import { AskFlag, Locality } from "../../../src/kernel/queue-protocol";
import { Quantities } from "../../resources/quantities";
import { futures } from "../agents/futures";
import { QueueAgent } from "../agents/queue-agent";
import { compareShares, nameOver } from "../calculator";
import { Gate } from "../placement/gate";
import { Branch } from "../queues/branch";
import { hadoopLimitOf } from "../queues/hadoop-user-limit";
import { mayTake } from "../queues/user-limit";
import { User } from "../queues/users";
import { isViable } from "../schedule/viability";
import { settings } from "../settings";
import { DEMAND, wanting } from "../work/appetite";
import { Ask } from "../work/ask";
import { AskOrder } from "../work/ask-order";
import { Container } from "../work/container";
import { Shape } from "../work/shape";
import { Stream } from "../work/stream";
import { Account } from "./account";
import { history } from "./history";
import { Selection } from "./selection";

/** How far a search for victims may go. */
const enum Reach {
  Targets,
  /** Any queue that is beyond its guarantee, for when there is room enough in all, but not on one agent. */
  Excess,
  Masters,
}

const order = new AskOrder();

/** Selects victims only where their end lets a waiting ask fit, and that ask is within its queue's guarantee. */
export class WayMaker extends Gate {
  private byAgent: Map<QueueAgent, Array<Container>> = new Map<QueueAgent, Array<Container>>();
  /** What each user has been found room for. */
  private granted: Map<User, Quantities> = new Map<User, Quantities>();
  /** The containers that the current batch would have. */
  private drafts: Array<Container> = new Array<Container>(0);
  private ask: Ask | null = null;
  private reach: Reach = Reach.Targets;
  /** For the current ask, the agents and candidates before these are of no use. */
  private nextFuture: i32 = 0;
  private nextCandidate: i32 = 0;
  private hasMadeWay: bool = false;

  constructor(private selection: Selection) {
    super();
  }

  run(): void {
    const selection = this.selection;
    futures.begin();
    for (let i = 0; i < selection.victims.length; i++) this.vacate(selection.victims[i]);
    // Those that are marked come first, so that a round does not change its mind.
    const marked = selection.candidates.filter((each: Container): bool => each.markedAt !== Infinity);
    selection.candidates = marked.concat(
      selection.candidates.filter((each: Container): bool => each.markedAt === Infinity),
    );
    for (let i = 0; i < selection.candidates.length; i++) {
      const agent = selection.candidates[i].agent;
      if (!this.byAgent.has(agent)) this.byAgent.set(agent, new Array<Container>(0));
      this.byAgent.get(agent).push(selection.candidates[i]);
    }
    const holder = selection.partition.hold.ask;
    if (holder !== null) this.serveAsk(holder);
    this.serveWithin(selection.partition.root, holder);
  }

  /** An agent that has room as it is. */
  admits(agent: QueueAgent, shape: Shape): bool {
    return !futures.has(agent) && this.isOpen(agent, shape);
  }

  private isOpen(agent: QueueAgent, shape: Shape): bool {
    const ask = this.ask!;
    return agent.isOpenTo(shape) && !(ask.is(AskFlag.Strict) && ask.localityOf(agent) === Locality.OffSwitch);
  }

  private serveWithin(branch: Branch, served: Ask | null): void {
    if (!branch.isAccessible && branch.queue.isLeaf) return;
    if (!branch.queue.isLeaf) {
      for (let child = branch.children.first; child !== null; child = child!.next) {
        this.serveWithin(changetype<Branch>(child), served);
      }
      return;
    }
    order.begin(branch);
    for (let ask = order.next(wanting(DEMAND)); ask !== null; ask = order.next(wanting(DEMAND))) {
      if (ask === served || this.serveAsk(ask)) order.revisit(ask.next);
    }
  }

  /** Returns whether all that it wants will fit. */
  private serveAsk(ask: Ask): bool {
    const stream = ask.stream!;
    const account = this.selection.accounts[ask.application.queue.index];
    const isThrottled = settings.preemption.roundFraction < 1 || settings.preemption.reclaimFraction < 1;
    this.ask = ask;
    this.setReach(Reach.Targets);
    for (let left = ask.count; left > 0; left -= stream.batch) {
      if (!stream.leaf.isGuaranteed(account.projected, stream.wanted) || !this.mayBeGranted(stream)) return false;
      while (!this.serveBatch(stream, account)) {
        // A throttled round goes beyond its targets only so that something gets to run.
        if (this.reach === Reach.Masters || (isThrottled && this.hasMadeWay)) return false;
        this.setReach(this.reach + 1);
      }
      this.granted.get(stream.user).add(stream.wanted);
      this.hasMadeWay = true;
      if (isThrottled && this.reach !== Reach.Targets) this.setReach(Reach.Targets);
    }
    return true;
  }

  private setReach(reach: Reach): void {
    this.reach = reach;
    this.nextFuture = this.nextCandidate = 0;
  }

  private mayBeGranted(stream: Stream): bool {
    const user = stream.user;
    if (!this.granted.has(user)) this.granted.set(user, new Quantities());
    const granted = this.granted.get(user);
    granted.add(stream.wanted);
    const mayBe = settings.isExact ? mayTake(user, granted) : isUnderHadoopLimit(user, granted, stream.wanted);
    granted.subtract(stream.wanted);
    return mayBe && isViable(stream);
  }

  /** Makes way for the whole batch, or changes nothing. */
  private serveBatch(stream: Stream, account: Account): bool {
    const victims = this.selection.victims.length;
    const drafts = this.drafts;
    while (drafts.length < stream.batch) {
      const agent = this.findAgent(stream.shape, account);
      if (agent === null) break;
      const draft = new Container(this.ask!, stream.shape, agent, futures.of(agent).pickGpus(stream.shape));
      futures.of(agent).take(draft.shape, draft.gpuIndices);
      drafts.push(draft);
    }
    const fits = drafts.length === stream.batch && this.makeRoomAbove(account, stream.wanted);
    if (fits) account.project(stream.wanted, 1);
    while (drafts.length > 0) {
      const draft = drafts.pop();
      if (fits) history.promise(draft.agent);
      else this.vacate(draft);
    }
    if (!fits) this.reprieveFrom(victims);
    return fits;
  }

  private findAgent(shape: Shape, account: Account): QueueAgent | null {
    for (; this.nextFuture < futures.agents.length; this.nextFuture++) {
      const agent = futures.agents.at(this.nextFuture);
      const isHere = agent.partition === this.selection.partition;
      if (isHere && futures.of(agent).fits(shape) && this.isOpen(agent, shape)) return agent;
    }
    const idle = this.selection.partition.index.find(shape, this);
    if (idle !== null) return idle;
    const candidates = this.selection.candidates;
    const tried = new Set<QueueAgent>();
    for (; this.nextCandidate < candidates.length; this.nextCandidate++) {
      const first = candidates[this.nextCandidate];
      const agent = first.agent;
      if (!this.mayBeTaken(first, account) || !this.isOpen(agent, shape) || tried.has(agent)) continue;
      tried.add(agent);
      if (!this.clear(agent, shape, account)) continue;
      this.nextFuture = 0;
      return agent;
    }
    return null;
  }

  /** Selects victims on the agent until the shape fits, and none that it would fit without. */
  private clear(agent: QueueAgent, shape: Shape, account: Account): bool {
    const before = this.selection.victims.length;
    const here = this.byAgent.get(agent);
    const chosen = new Array<Container>(0);
    for (let i = 0; i < here.length && !futures.of(agent).fits(shape); i++) {
      if (!this.mayBeTaken(here[i], account)) continue;
      this.select(here[i]);
      chosen.push(here[i]);
    }
    const fits = futures.of(agent).fits(shape);
    // The last is needed, but the earlier ones may be too small to matter.
    for (let i = chosen.length - 2; fits && i >= 0; i--) {
      this.reprieveFrom(before);
      for (let j = 0; j < chosen.length; j++) if (j !== i) this.select(chosen[j]);
      if (futures.of(agent).fits(shape)) chosen.splice(i, 1);
      else this.select(chosen[i]);
    }
    if (!fits) this.reprieveFrom(before);
    return fits;
  }

  /** Takes from siblings until every queue above has room under its maximum. */
  private makeRoomAbove(account: Account, wanted: Quantities): bool {
    const candidates = this.selection.candidates;
    for (let above: Account | null = account; above !== null; above = above.above) {
      for (let i = 0; ; i++) {
        const name = nameOver(above.projected, wanted, above.branch.ceiling);
        if (name === NONE) break;
        if (i === candidates.length) return false;
        const container = candidates[i];
        const helps = container.shape.size.get(name) > 0 && container.leaf.isWithin(above.branch);
        if (helps && this.mayBeTaken(container, account)) this.select(container);
      }
    }
    return true;
  }

  private mayBeTaken(container: Container, beneficiary: Account): bool {
    const selection = this.selection;
    const account = selection.accountOf(container);
    if (selection.has(container) || account === beneficiary) return false;
    if (container.ask.is(AskFlag.Master) && (this.reach < Reach.Masters || selection.isSpared(container))) return false;
    if (selection.isWithinTarget(container)) return true;
    if (this.reach === Reach.Targets) return false;
    for (let above = account; !beneficiary.branch.isWithin(above.branch); above = above.above!) {
      if (!above.staysOver(0)) return false;
    }
    return true;
  }

  private select(container: Container): void {
    const victims = this.selection.victims;
    const before = victims.length;
    this.selection.add(container);
    for (let i = before; i < victims.length; i++) this.vacate(victims[i]);
  }

  private vacate(container: Container): void {
    futures.of(container.agent).giveBack(container.shape, container.gpuIndices);
  }

  private reprieveFrom(count: i32): void {
    while (this.selection.victims.length > count) {
      const container = this.selection.reprieve();
      futures.of(container.agent).take(container.shape, container.gpuIndices);
    }
  }
}

const projected = new Quantities();

function isUnderHadoopLimit(user: User, granted: Quantities, last: Quantities): bool {
  projected.copy(user);
  projected.add(granted);
  projected.subtract(last);
  return compareShares(projected, hadoopLimitOf(user), user.leaf.partition.scale) <= 0;
}

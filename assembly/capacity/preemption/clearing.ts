import { NONE } from "../../../src/kernel/protocol";
import { AskFlag, Locality } from "../../../src/kernel/queue-protocol";
import { Quantities } from "../../resources/quantities";
import { futures } from "../agents/futures";
import { QueueAgent } from "../agents/queue-agent";
import { nameOver } from "../calculator";
import { Gate } from "../placement/gate";
import { beside } from "../schedule/limits";
import { emptied } from "../agents/emptied";
import { Ask } from "../work/ask";
import { Container } from "../work/container";
import { Shape } from "../work/shape";
import { Stream } from "../work/stream";
import { Account } from "./account";
import { history } from "../work/preemption-history";
import { Progress, ProgressTable } from "./search-progress";
import { Selection } from "./selection";

/** How far a search for victims may go. */
export const enum Reach {
  Targets,
  /** Any queue that is beyond its guarantee, for when there is room enough in all, but not on one agent. */
  Excess,
  Masters,
}

/** A round looks at candidates this often at most, so that its time follows the size of the cluster. */
const LEAST_LOOKS: f64 = 1e6;
const LOOKS_A_CANDIDATE: f64 = 16;

const obtainable = new Quantities();

/** Finds agents for one batch after another, and the victims that stand in its way there. */
export class Clearing extends Gate {
  reach: Reach = Reach.Targets;
  /** A holder for which no way was made, and which keeps its part of the maximums above it. */
  unservedHolder: Stream | null = null;
  private byAgent: Map<QueueAgent, Array<Container>> = new Map<QueueAgent, Array<Container>>();
  /** The containers that the current ask would have. They count against its preference until `endAsk`. */
  private drafts: Array<Container> = new Array<Container>(0);
  private ask: Ask | null = null;
  /** The agents of the victims, in the order those were settled on. */
  private vacated: Array<QueueAgent> = new Array<QueueAgent>(0);
  private progress: ProgressTable = new ProgressTable();
  private looksLeft: f64 = 0;

  constructor(private selection: Selection) {
    super();
  }

  begin(): void {
    const selection = this.selection;
    futures.begin();
    for (let i = 0; i < selection.victims.length; i++) this.vacate(selection.victims[i]);
    this.noteVacatedFrom(0);
    this.looksLeft = LEAST_LOOKS + LOOKS_A_CANDIDATE * selection.candidates.length;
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
  }

  beginAsk(ask: Ask): void {
    this.ask = ask;
    this.reach = Reach.Targets;
  }

  endAsk(): void {
    while (this.drafts.length > 0) countPreferred(this.drafts.pop(), 1);
  }

  /** An agent that has room as it is. */
  admits(agent: QueueAgent, shape: Shape): bool {
    return futures.peek(agent).fits(shape) && this.isOpen(agent, shape);
  }

  private isOpen(agent: QueueAgent, shape: Shape): bool {
    const ask = this.ask!;
    return agent.isOpenTo(shape) && !(ask.is(AskFlag.Strict) && ask.localityOf(agent) === Locality.OffSwitch);
  }

  /** Makes way for the whole batch, or changes nothing. */
  serveBatch(stream: Stream, account: Account): bool {
    const progress = this.progress.of(stream, this.reach);
    if (stream.batch >= progress.failedBatch || this.looksLeft <= 0) return false;
    const nextVacated = progress.nextVacated;
    const nextCandidate = progress.nextCandidate;
    const vacated = this.vacated.length;
    const victims = this.selection.victims.length;
    const drafts = this.drafts;
    const first = drafts.length;
    while (drafts.length < first + stream.batch) {
      const agent = this.findAgent(stream.shape, account, progress);
      if (agent === null) break;
      const draft = Container.make(this.ask!, stream.shape, agent, futures.of(agent).pickGpus(stream.shape));
      // It is needed for this round only.
      draft.discard();
      draft.locality = draft.ask.localityOf(agent);
      countPreferred(draft, -1);
      futures.of(agent).take(draft.shape, draft.gpuIndices);
      drafts.push(draft);
    }
    if (drafts.length === first + stream.batch && this.makeRoomAbove(account, stream.wanted)) {
      account.project(stream.wanted, 1);
      // Room that is idle only because it is held stays the holder's.
      const isPromised =
        this.unservedHolder === null || this.selection.victims.length > victims || this.hasVictimsFrom(first);
      for (let i = first; isPromised && i < drafts.length; i++) history.promise(drafts[i].agent);
      return true;
    }
    if (drafts.length < first + stream.batch) progress.failedBatch = drafts.length - first + 1;
    if (drafts.length > first) progress.failedAgents.clear();
    progress.nextVacated = nextVacated;
    progress.nextCandidate = nextCandidate;
    this.vacated.length = vacated;
    while (drafts.length > first) {
      const draft = drafts.pop();
      countPreferred(draft, 1);
      this.vacate(draft);
    }
    this.reprieveFrom(victims);
    return false;
  }

  /** Whether a victim runs on the agent of any draft from that one on. */
  private hasVictimsFrom(first: i32): bool {
    for (let i = first; i < this.drafts.length; i++) {
      const containers = this.drafts[i].agent.containers;
      for (let j = 0; j < containers.length; j++) if (this.selection.has(containers.at(j))) return true;
    }
    return false;
  }

  private findAgent(shape: Shape, account: Account, progress: Progress): QueueAgent | null {
    for (; progress.nextVacated < this.vacated.length; progress.nextVacated++) {
      if (this.admits(this.vacated[progress.nextVacated], shape)) return this.vacated[progress.nextVacated];
    }
    const idle = this.selection.partition.index.find(shape, this);
    if (idle !== null) return idle;
    const candidates = this.selection.candidates;
    const victims = this.selection.victims.length;
    for (; progress.nextCandidate < candidates.length && this.looksLeft > 0; progress.nextCandidate++) {
      const first = candidates[progress.nextCandidate];
      const agent = first.agent;
      if (!this.mayBeTaken(first, account) || progress.failedAgents.has(agent)) continue;
      if (this.isOpen(agent, shape) && this.clear(agent, shape, account)) {
        this.noteVacatedFrom(victims);
        return agent;
      }
      progress.failedAgents.add(agent);
    }
    return null;
  }

  /** Selects victims on the agent until the shape fits, and none that it would fit without. */
  private clear(agent: QueueAgent, shape: Shape, account: Account): bool {
    const before = this.selection.victims.length;
    const here = this.byAgent.get(agent);
    if (!this.mayClear(agent, here, shape, account)) return false;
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

  /** A quick test that errs towards yes: whether the agent's lanes would do if all that may go from it went. */
  private mayClear(agent: QueueAgent, here: Array<Container>, shape: Shape, account: Account): bool {
    if (!emptied(agent).fits(shape)) return false;
    obtainable.setToBundle(futures.peek(agent).free);
    for (let i = 0; i < here.length && !shape.fitsLanes(obtainable); i++) {
      if (here[i].ask.is(AskFlag.Gang) || this.mayBeTaken(here[i], account)) obtainable.add(here[i].shape.size);
    }
    return shape.fitsLanes(obtainable);
  }

  private noteVacatedFrom(first: i32): void {
    const victims = this.selection.victims;
    for (let i = first; i < victims.length; i++) {
      if (victims[i].agent.partition === this.selection.partition) this.vacated.push(victims[i].agent);
    }
  }

  /** Takes from siblings until every queue above has room under its maximum. */
  private makeRoomAbove(account: Account, wanted: Quantities): bool {
    const candidates = this.selection.candidates;
    const holder = this.unservedHolder;
    for (let above: Account | null = account; above !== null; above = above.above) {
      const kept: Stream | null = holder !== null && holder.leaf.isWithin(above.branch) ? holder : null;
      const needed = beside(wanted, kept);
      for (let i = 0; nameOver(above.projected, needed, above.branch.ceiling) !== NONE; i++) {
        if (i === candidates.length || --this.looksLeft <= 0) return false;
        const container = candidates[i];
        const helps = container.leaf.isWithin(above.branch) && freesLacking(container.shape.size, above, needed);
        if (!helps || !this.mayBeTaken(container, account)) continue;
        const victims = this.selection.victims.length;
        this.select(container);
        this.noteVacatedFrom(victims);
      }
    }
    return true;
  }

  private mayBeTaken(container: Container, beneficiary: Account): bool {
    const selection = this.selection;
    const account = selection.accountOf(container);
    this.looksLeft--;
    if (selection.has(container) || account === beneficiary) return false;
    if (container.ask.is(AskFlag.Master) && (this.reach < Reach.Masters || selection.isSpared(container))) return false;
    if (selection.isWithinTarget(container)) return true;
    if (this.reach === Reach.Targets) return false;
    for (let above = account; !beneficiary.branch.isWithin(above.branch); above = above.above!) {
      if (!above.staysOverIn(container.shape.size)) return false;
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

function countPreferred(draft: Container, change: f64): void {
  const preference = draft.ask.preference;
  if (preference !== null) preference.count(draft.agent, draft.locality, change);
}

/** Whether the size has a name in which the queue's maximum has no room for what is needed. */
function freesLacking(size: Quantities, account: Account, needed: Quantities): bool {
  for (let i = 0; i < size.length; i++) {
    const name = size.nameAt(i);
    if (size.amountAt(i) === 0 || needed.get(name) === 0) continue;
    if (account.projected.get(name) + needed.get(name) > account.branch.ceiling.get(name)) return true;
  }
  return false;
}

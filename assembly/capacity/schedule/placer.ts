import { AskFlag, Locality } from "../../../src/kernel/queue-protocol";
import { Quantities } from "../../resources/quantities";
import { QueueAgent, agentsByName } from "../agents/queue-agent";
import { Partition } from "../partition";
import { pickGpus } from "../placement/agent-index";
import { Gate } from "../placement/gate";
import { history } from "../work/preemption-history";
import { settings } from "../settings";
import { Ask } from "../work/ask";
import { draft, putBack, start } from "../work/ledger";
import { placed } from "../work/placed";
import { Preference } from "../work/preference";
import { Shape } from "../work/shape";

/** Finds agents for an ask's batch, as far as the hold and preemption's promises allow. */
class Placer extends Gate {
  /** After a failure: how many containers did fit, and whether an agent with room was barred. */
  fitted: i32 = 0;
  wasBarred: bool = false;
  /** Whether the hold bears on the ask, and whether it would outlast the holder's start. */
  isBound: bool = false;
  isLate: bool = false;
  private avoidsPromised: bool = false;
  /** Room that preemption makes for one leaf is not held for another's ask, or the victims would die in vain. */
  private mayTakePromised: bool = false;
  private partition: Partition | null = null;
  /** While set, only its racks are admitted. */
  private racksOf: Preference | null = null;

  /** Call before `place` or `admits`. `wanted` is what the whole batch takes. */
  prepare(ask: Ask, wanted: Quantities, partition: Partition, now: f64): void {
    const holder = partition.hold.ask;
    const yields = holder !== null && partition.hold.yieldsAt <= now;
    const isGuaranteed =
      (settings.preemption.isOn || yields) && ask.partition === partition && isWithinGuarantee(ask, wanted);
    const isRival = isGuaranteed && yields && holder!.application.queue !== ask.application.queue;
    this.partition = partition;
    this.avoidsPromised = history.promised.length > 0 && !isGuaranteed;
    this.isBound = holder !== null && holder !== ask && !(isRival && !isWithinGuarantee(holder, holder.stream!.wanted));
    this.mayTakePromised = this.isBound && isRival && !partition.hold.hasWay;
    this.isLate = this.isBound && now + ask.estimateMs > partition.hold.startsAt;
    this.wasBarred = false;
  }

  /** Places the whole batch, or changes nothing. */
  place(ask: Ask, now: f64): bool {
    if (!this.draftBatch(ask, now)) {
      this.putBackDrafts(ask, now);
      return false;
    }
    const hold = this.partition!.hold;
    if (hold.ask !== null && hold.ask !== ask) hold.overtaken += this.fitted;
    start(ask, now);
    return true;
  }

  /** Whether `place` would succeed. It changes nothing. */
  rehearse(ask: Ask, now: f64): bool {
    const fits = this.draftBatch(ask, now);
    this.putBackDrafts(ask, now);
    return fits;
  }

  private draftBatch(ask: Ask, now: f64): bool {
    const hold = this.partition!.hold;
    const batch = ask.batch;
    const mindsHold = hold.ask !== null && hold.ask !== ask;
    const isLate = now + ask.estimateMs > hold.startsAt;
    for (this.fitted = 0; this.fitted < batch; this.fitted++) {
      const agent = this.chooseAgent(ask);
      if (agent === null) break;
      const gpuIndices = pickGpus(agent, ask.shape);
      if (mindsHold) hold.noteTaken(agent, ask.shape, gpuIndices, isLate);
      placed.push(draft(ask, agent, gpuIndices, ask.localityOf(agent)));
    }
    return this.fitted === batch;
  }

  private putBackDrafts(ask: Ask, now: f64): void {
    const hold = this.partition!.hold;
    for (let i = 0; i < this.fitted; i++) {
      const container = placed.pop();
      if (hold.ask !== null && hold.ask !== ask) hold.notePutBack(container, now + ask.estimateMs > hold.startsAt);
      putBack(container);
    }
  }

  isPromisedAway(agent: QueueAgent): bool {
    return this.avoidsPromised && agent.isPromised;
  }

  isHeld(agent: QueueAgent, shape: Shape): bool {
    return this.isLate && !(this.mayTakePromised && agent.isPromised) && !agent.partition.hold.permits(agent, shape);
  }

  admits(agent: QueueAgent, shape: Shape): bool {
    const racksOf = this.racksOf;
    if (racksOf !== null && racksOf.localityOf(agent) === Locality.OffSwitch) return false;
    if (!this.isPromisedAway(agent) && !this.isHeld(agent, shape)) return true;
    this.wasBarred = true;
    // The bar may be gone by the next pass.
    agent.partition.fitMemory.noteGain(agent.free);
    return false;
  }

  /** A preferred agent, else a preferred rack, else any. Unlike a heartbeat it sees them all, so it never waits for one. */
  private chooseAgent(ask: Ask): QueueAgent | null {
    const index = this.partition!.index;
    const preference = ask.preference;
    if (preference !== null) {
      let agent = this.choosePreferred(preference, ask.shape);
      if (agent === null && preference.racks.entries > 0) {
        this.racksOf = preference;
        agent = index.find(ask.shape, this);
        this.racksOf = null;
      }
      if (agent !== null) return agent;
    }
    if (ask.is(AskFlag.Strict)) return null;
    return index.find(ask.shape, this.isLate || this.avoidsPromised ? this : null);
  }

  private choosePreferred(preference: Preference, shape: Shape): QueueAgent | null {
    const names = preference.agents.byPlace.keys();
    let best: QueueAgent | null = null;
    for (let i = 0; i < names.length; i++) {
      if (!agentsByName.has(names[i])) continue;
      const agent = agentsByName.get(names[i]);
      if (agent.partition !== this.partition || preference.localityOf(agent) !== Locality.Node) continue;
      if (!agent.accepts(shape) || !this.admits(agent, shape)) continue;
      if (best === null || agent.partition.index.prefers(agent, best, shape)) best = agent;
    }
    return best;
  }
}

export function isWithinGuarantee(ask: Ask, wanted: Quantities): bool {
  const leaf = ask.partition.branchOf(ask.application.queue);
  return leaf.isGuaranteed(leaf.held, wanted);
}

export const placer = new Placer();

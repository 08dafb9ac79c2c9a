import { GPUS, LANES } from "../../../src/kernel/protocol";
import { AskFlag, Order } from "../../../src/kernel/queue-protocol";
import { Deadlines } from "../../collections/deadlines";
import { UNIT } from "../../resources/entry";
import { futures } from "../agents/futures";
import { QueueAgent } from "../agents/queue-agent";
import { Space } from "../agents/space";
import { pickGpus } from "../placement/agent-index";
import { settings } from "../settings";
import { endingWithin } from "../work/appetite";
import { Ask } from "../work/ask";
import { Container } from "../work/container";
import { Shape } from "../work/shape";
import { planByDraining, planByEstimates, shadow } from "./hold-plans";

const trial = new Space();

/** Whether room is kept for the ask when it is the first that cannot be placed. */
export function isEntitled(ask: Ask, now: f64): bool {
  if (ask.is(AskFlag.Strict)) return false;
  return settings.backfill || ask.is(AskFlag.Gang) || now - ask.waitingSince >= settings.holdAfterMs;
}

/**
 * The room that a partition keeps for one waiting ask, so that smaller ones cannot starve it. The ask stays the
 * holder until it is served, and each pass plans anew how it will come to fit.
 */
export class Hold {
  ask: Ask | null = null;
  /** How many containers have started since it became the holder. */
  overtaken: f64 = 0;
  /** Whether the latest round of preemption made way for it. */
  hasWay: bool = false;
  /** When the estimates say that it fits, or -Infinity if they do not say. */
  startsAt: f64 = -Infinity;
  /** How many more containers than it needs will fit by then. */
  private spare: f64 = 0;
  /** The partition's containers that have an estimate. */
  readonly endings: Deadlines<Container> = new Deadlines<Container>();

  @inline
  get isTimed(): bool {
    return this.startsAt !== -Infinity;
  }

  /**
   * From this time on, a holder that is beyond its guarantee lets other leaves have theirs. With preemption it does so
   * at once, since it would be preempted for them; without, it may be waiting for something endless.
   */
  get yieldsAt(): f64 {
    if (settings.preemption.isOn) return -Infinity;
    return this.isTimed ? Infinity : this.ask!.waitingSince + settings.holdLimitMs;
  }

  drop(): void {
    this.ask = null;
    this.overtaken = 0;
    this.hasWay = false;
  }

  @inline
  noteServed(ask: Ask): void {
    if (this.ask === ask) this.drop();
  }

  /** It ends when its ask no longer waits, or when one of a higher priority waits in a leaf that goes by priority. */
  @inline
  noteChangeOf(changed: Ask): void {
    const ask = this.ask;
    if (ask === null || ask.application.queue !== changed.application.queue) return;
    const goesByPriority = ask.application.queue.rules.order === Order.Fifo;
    const outranks = goesByPriority && changed.application.priority > ask.application.priority;
    if (changed.stream === null ? changed === ask : outranks) this.drop();
  }

  /** False if no end of containers could make the ask fit. */
  plan(ask: Ask, now: f64): bool {
    futures.begin();
    if (settings.backfill && planByEstimates(ask, this.endings, now)) {
      this.startsAt = shadow.time;
      this.spare = shadow.slots - ask.batch;
      return true;
    }
    futures.begin();
    this.startsAt = -Infinity;
    // The chosen agents may run something endless, so more are held each time the partition has turned over.
    return planByDraining(ask, ask.batch * (1 + floor(this.overtaken / ask.partition.agents.length)));
  }

  /** The asks behind one that failed fail too, unless it outlasts the holder's start. Then this is the first that does not. */
  nextInTime(failed: Ask, now: f64): Ask | null {
    if (this.ask === null || now + failed.estimateMs <= this.startsAt || this.startsAt < now) return null;
    const asks = failed.stream!.children;
    const filter = endingWithin(this.startsAt - now + 1);
    let next = asks.nextMatching(failed, filter);
    while (next !== null && now + changetype<Ask>(next).estimateMs > this.startsAt) {
      next = asks.nextMatching(next, filter);
    }
    return changetype<Ask | null>(next);
  }

  /** Whether a container that outlasts the holder's start may go there. */
  permits(agent: QueueAgent, shape: Shape): bool {
    const held = this.ask!.shape;
    if (!agent.isOpenTo(held)) return true;
    if (!this.isTimed) return !futures.has(agent) || leavesEnough(agent, shape, held);
    const future = futures.peek(agent);
    const before = future.slotsFor(held);
    if (before <= this.spare) return true;
    trial.copy(future).take(shape, pickGpus(agent, shape));
    return before - trial.slotsFor(held) <= this.spare;
  }

  /** Call before a container takes its room, with whether it outlasts the holder's start. */
  noteTaken(agent: QueueAgent, shape: Shape, gpuIndices: StaticArray<i32>, isLate: bool): void {
    if (!this.isTimed || !agent.isOpenTo(this.ask!.shape)) return;
    const future = futures.of(agent);
    if (!isLate) return;
    this.spare -= future.slotsFor(this.ask!.shape);
    future.take(shape, gpuIndices);
    this.spare += future.slotsFor(this.ask!.shape);
  }

  notePutBack(container: Container, isLate: bool): void {
    if (!this.isTimed || !isLate || !container.agent.isOpenTo(this.ask!.shape)) return;
    const future = futures.of(container.agent);
    this.spare -= future.slotsFor(this.ask!.shape);
    future.giveBack(container.shape, container.gpuIndices);
    this.spare += future.slotsFor(this.ask!.shape);
  }
}

/** On a draining agent, others get only what is free beyond the held amounts. */
function leavesEnough(agent: QueueAgent, shape: Shape, held: Shape): bool {
  if (shape.bundle.size > 0 && held.bundle.size > 0) return false;
  for (let name = 0; name < LANES; name++) {
    const wanted = shape.bundle.lane(name);
    const kept = agent.heldSlots * held.bundle.lane(name);
    if (wanted === 0 || kept === 0 || !settings.needsFree(name)) continue;
    if (agent.free.lane(name) - wanted < kept) return false;
    if (name === GPUS && agent.space.idleGpus < ceil(wanted / UNIT) + agent.heldSlots * ceil(held.gpus / UNIT))
      return false;
  }
  return true;
}

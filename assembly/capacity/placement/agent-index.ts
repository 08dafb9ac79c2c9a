import { NONE } from "../../../src/kernel/protocol";
import { Placement } from "../../../src/kernel/queue-protocol";
import { List } from "../../collections/list";
import { Roster } from "../../collections/roster";
import { QueueAgent } from "../agents/queue-agent";
import { settings } from "../settings";
import { Shape } from "../work/shape";
import { AgentClasses } from "./agent-classes";
import { descent, fragmentationOf } from "./fragmentation";
import { Gate } from "./gate";
import { LargestAgents } from "./largest-agents";
import { leftoverOf, loadOf } from "./scores";
import { Shelves } from "./shelves";

/** Finds a partition's best agent for a shape. Changes are entered at the next search, so heartbeats pay nothing for it. */
export class AgentIndex {
  largest: LargestAgents = new LargestAgents();
  private mayHaveShrunk: bool = false;
  private areScoresStale: bool = false;
  private unindexed: Roster<QueueAgent> = new Roster<QueueAgent>(offsetof<QueueAgent>("placeUnindexed"));
  private shelves: Shelves | null = null;
  private classes: AgentClasses = new AgentClasses();

  @inline
  noteChangeOf(agent: QueueAgent): void {
    if (agent.isUnindexed) return;
    agent.isUnindexed = true;
    this.unindexed.add(agent);
  }

  /** Call when it has joined, or has a new total. */
  noteTotalOf(agent: QueueAgent, isNew: bool): void {
    if (!this.largest.lanes.coversLanes(agent.total)) this.areScoresStale = true;
    this.largest.include(agent.total);
    this.mayHaveShrunk = this.mayHaveShrunk || !isNew;
    this.noteChangeOf(agent);
  }

  noteNewSettings(): void {
    this.areScoresStale = true;
  }

  remove(agent: QueueAgent): void {
    if (agent.isUnindexed) this.unindexed.remove(agent);
    this.takeOut(agent);
    this.mayHaveShrunk = true;
  }

  /** Call after the agents or the settings have changed, before the next search. */
  rescale(agents: List<QueueAgent>): void {
    if (this.mayHaveShrunk) {
      const largest = new LargestAgents();
      for (let i = 0; i < agents.length; i++) largest.include(agents.at(i).total);
      if (!largest.lanes.equalsLanes(this.largest.lanes)) this.areScoresStale = true;
      this.largest = largest;
    }
    if (this.areScoresStale) for (let i = 0; i < agents.length; i++) this.noteChangeOf(agents.at(i));
    this.mayHaveShrunk = this.areScoresStale = false;
  }

  /** A gate that admits none is shown every agent that has room, once. */
  find(shape: Shape, gate: Gate | null): QueueAgent | null {
    const unindexed = this.unindexed;
    // All go out before any comes in, since a class is compared by one of its members.
    for (let i = 0; i < unindexed.length; i++) this.takeOut(unindexed.at(i));
    while (unindexed.length > 0) this.enter(unindexed.pop());
    if (settings.placement === Placement.LeastFragmentation) return this.classes.find(shape, gate);
    return this.shelves === null ? null : this.shelves!.find(shape, gate);
  }

  /** Whether the placement would rather have the first than the second, given that both have room. */
  prefers(a: QueueAgent, b: QueueAgent, shape: Shape): bool {
    let order = settings.placement === Placement.LeastFragmentation ? f64(descend(b, shape) - descend(a, shape)) : 0;
    if (order === 0) order = this.scoreOf(a) - this.scoreOf(b);
    return order === 0 ? a.serial < b.serial : order < 0;
  }

  private scoreOf(agent: QueueAgent): f64 {
    return settings.placement === Placement.Spread ? loadOf(agent.space) : leftoverOf(agent.space, this.largest.lanes);
  }

  private takeOut(agent: QueueAgent): void {
    if (agent.shelf !== NONE) this.shelves!.remove(agent);
    else this.classes.remove(agent);
  }

  private enter(agent: QueueAgent): void {
    agent.isUnindexed = false;
    if (!agent.active) return;
    if (settings.placement === Placement.LeastFragmentation) return this.classes.add(agent, this.scoreOf(agent));
    if (this.shelves === null) this.shelves = new Shelves();
    this.shelves!.add(agent, this.scoreOf(agent));
  }
}

/** The GPUs that a container of the shape gets on an agent that has room. */
export function pickGpus(agent: QueueAgent, shape: Shape): StaticArray<i32> {
  const picked = agent.space.pickGpus(shape);
  if (shape.gpuShare === 0 || settings.placement !== Placement.LeastFragmentation) return picked;
  descend(agent, shape);
  picked[0] = descent.gpuIndex;
  return picked;
}

function descend(agent: QueueAgent, shape: Shape): i32 {
  return descent.find(agent.space, agent.attributes, fragmentationOf(agent.space, agent.attributes), shape).score;
}

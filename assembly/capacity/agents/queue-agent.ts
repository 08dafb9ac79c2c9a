import { NONE } from "../../../src/kernel/protocol";
import { Agent } from "../../agents/agent";
import { Attributes } from "../../agents/attributes";
import { Roster } from "../../collections/roster";
import { Table } from "../../collections/table";
import { Partition } from "../partition";
import { AgentClass } from "../placement/agent-classes";
import { Container } from "../work/container";
import { Shape } from "../work/shape";
import { Space } from "./space";

const USUAL_CONTAINERS = 32;

export class QueueAgent extends Agent {
  space: Space = changetype<Space>(0);
  readonly containers: Roster<Container> = new Roster<Container>(offsetof<Container>("placeOnAgent"), USUAL_CONTAINERS);
  reservation: Container | null = null;
  rack: i32 = NONE;
  placeInPartition: i32 = 0;
  /** Whether preemption is making room here. */
  isPromised: bool = false;

  // These belong to the partition's index.
  isUnindexed: bool = false;
  placeUnindexed: i32 = 0;
  shelf: i32 = NONE;
  shelvedScore: f64 = 0;
  agentClass: AgentClass | null = null;
  queuedAt: i32 = 0;

  // These belong to Futures.
  future: Space | null = null;
  futureIn: f64 = NONE;
  heldSlots: f64 = 0;

  constructor(
    slot: i32,
    attributes: Attributes,
    /** Its id as an item, by which asks prefer it. */
    readonly name: i32,
    readonly partition: Partition,
  ) {
    super(slot, attributes);
    this.space = new Space(this.free);
  }

  /** Whether the shape may go here, room apart. */
  @inline
  isOpenTo(shape: Shape): bool {
    return this.active && this.attributes.satisfy(shape.constraints);
  }

  @inline
  accepts(shape: Shape): bool {
    return this.space.fits(shape) && this.isOpenTo(shape);
  }

  take(container: Container): void {
    this.space.take(container.shape, container.gpuIndices);
    this.partition.index.noteChangeOf(this);
  }

  giveBack(container: Container): void {
    this.space.giveBack(container.shape, container.gpuIndices);
    this.partition.index.noteChangeOf(this);
  }
}

export const queueAgents = new Table<QueueAgent>();
export const agentsByName = new Map<i32, QueueAgent>();

export function inOrderOfJoining(a: QueueAgent, b: QueueAgent): i32 {
  return i32(a.serial > b.serial) - i32(a.serial < b.serial);
}

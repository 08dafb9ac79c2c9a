import { NONE } from "../../../src/kernel/protocol";
import { ContainerFlag, Locality } from "../../../src/kernel/queue-protocol";
import { writeFrozen } from "../../wire/codec";
import { output } from "../../wire/words";
import { QueueAgent } from "../agents/queue-agent";
import { Branch } from "../queues/branch";
import { User } from "../queues/users";
import { Ask } from "./ask";
import { Shape } from "./shape";

/** A container, or a reservation for one. */
export class Container {
  id: f64 = 0;
  startedAt: f64 = 0;
  /** By its ask's estimate. */
  endsAt: f64 = Infinity;
  /** When preemption first selected it, or Infinity. */
  markedAt: f64 = Infinity;
  /** The latest round that selected it. */
  selectedIn: u32 = 0;
  flags: i32 = 0;
  locality: Locality = Locality.OffSwitch;
  placeInAsk: i32 = 0;
  placeOnAgent: i32 = 0;
  placeAmongMarked: i32 = NONE;
  queuedAt: i32 = 0;
  nextInBucket: Container | null = null;
  /** In its agent's partition. Null until it is charged for. */
  user: User | null = null;

  constructor(
    readonly ask: Ask,
    readonly shape: Shape,
    readonly agent: QueueAgent,
    readonly gpuIndices: StaticArray<i32>,
  ) {}

  @inline
  is(flag: ContainerFlag): bool {
    return (this.flags & flag) !== 0;
  }

  @inline
  get leaf(): Branch {
    return this.user!.leaf;
  }

  write(): void {
    output.number(this.id);
    output.ints(this.ask.application.slot, this.ask.id, this.agent.slot);
    writeFrozen(this.shape.resources);
    output.ints(this.shape.gpuShare, this.locality, this.gpuIndices.length);
    for (let i = 0; i < this.gpuIndices.length; i++) output.int(this.gpuIndices[i]);
  }
}

export function byId(a: Container, b: Container): i32 {
  return i32(a.id > b.id) - i32(a.id < b.id);
}

export function writeContainers(all: Array<Container>): void {
  output.int(all.length);
  for (let i = 0; i < all.length; i++) all[i].write();
}

import { NONE } from "../../../src/kernel/protocol";
import { ContainerFlag, Locality } from "../../../src/kernel/queue-protocol";
import { List } from "../../collections/list";
import { Pool } from "../../collections/pool";
import { writeFrozen } from "../../wire/codec";
import { output } from "../../wire/words";
import { QueueAgent } from "../agents/queue-agent";
import { Branch } from "../queues/branch";
import { User } from "../queues/users";
import { Ask } from "./ask";
import { Shape } from "./shape";

const pool = new Pool<Container>();
const discarded = new List<Container>();

/** A container, or a reservation for one. It is a pooled record, and keeps nothing alive: see ContainerParts. */
@unmanaged
export class Container {
  id: f64;
  startedAt: f64;
  /** By its ask's estimate. */
  endsAt: f64;
  /** When preemption first selected it, or Infinity. */
  markedAt: f64;
  /** The latest round that selected it. */
  selectedIn: u32;
  flags: i32;
  locality: Locality;
  placeInAsk: i32;
  placeOnAgent: i32;
  placeAmongMarked: i32;
  queuedAt: i32;
  nextInBucket: Container | null;
  /** In its agent's partition. Null until it is charged for. */
  user: User | null;
  ask: Ask;
  shape: Shape;
  agent: QueueAgent;
  gpuIndices: StaticArray<i32>;

  /** `discard` must follow in the end. */
  static make(ask: Ask, shape: Shape, agent: QueueAgent, gpuIndices: StaticArray<i32>): Container {
    const container = pool.take();
    container.id = container.startedAt = 0;
    container.endsAt = container.markedAt = Infinity;
    container.selectedIn = container.flags = 0;
    container.locality = Locality.OffSwitch;
    container.placeAmongMarked = NONE;
    container.nextInBucket = null;
    container.user = null;
    container.ask = ask;
    container.shape = shape;
    container.agent = agent;
    container.gpuIndices = gpuIndices;
    return container;
  }

  /** It stays readable until the command ends. */
  @inline
  discard(): void {
    discarded.push(this);
  }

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

/** Call between commands. */
export function recycleContainers(): void {
  while (discarded.length > 0) pool.give(discarded.pop());
}

export function byId(a: Container, b: Container): i32 {
  return i32(a.id > b.id) - i32(a.id < b.id);
}

export function writeContainers(all: Array<Container>): void {
  output.int(all.length);
  for (let i = 0; i < all.length; i++) all[i].write();
}

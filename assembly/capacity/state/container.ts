import { NONE } from "../../../src/engine/kernel/protocol";
import { ContainerFlag, Locality } from "../../../src/engine/kernel/queue-protocol";
import { List } from "../../collections/list";
import { Pool } from "../../collections/pool";
import { writeFrozen } from "../../wire/codec";
import { output } from "../../wire/words";
import { settings } from "../config/settings";
import { Shape } from "../room/shape";
import { Ask } from "./ask";
import { Branch } from "./branch";
import { Mark } from "./marks";
import { Party } from "./party";
import { QueueAgent } from "./queue-agent";
import { User } from "./users";
import { Victim } from "./victim-index";

const pool = new Pool<Container>();
const discarded = new List<Container>();

/** A container, or a reservation for one. It is a pooled record, and keeps nothing alive: see ContainerParts. */
@unmanaged
export class Container {
  id: f64;
  startedAt: f64;
  /** By its ask's estimate. */
  endsAt: f64;
  /** The latest round of a heartbeat that selected it. */
  selectedIn: u32;
  flags: i32;
  locality: Locality;
  placeInAsk: i32;
  placeOnAgent: i32;
  placeUnranked: i32;
  queuedAt: i32;
  nextInBucket: Container | null;
  mark: Mark | null;
  /** Its node in the VictimIndex. */
  victim: Victim | null;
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
    container.endsAt = Infinity;
    container.selectedIn = container.flags = 0;
    container.locality = Locality.OffSwitch;
    container.placeUnranked = NONE;
    container.mark = null;
    container.victim = null;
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

  @inline
  get isLeaving(): bool {
    return this.mark !== null && this.mark!.isLeaving;
  }

  @inline
  get isPreempted(): bool {
    return this.mark !== null && this.mark!.isPreempted;
  }

  @inline
  get isMaster(): bool {
    return this.ask === this.ask.application.master;
  }

  isHeldBy(party: Party): bool {
    return party instanceof Branch
      ? this.leaf.isWithin(changetype<Branch>(party))
      : this.user === changetype<User>(party);
  }

  /** Call when it starts. */
  @inline
  noteIfBare(): void {
    if (this.isMaster && this.ask.application.asks.length === 1) this.flags |= ContainerFlag.Bare;
  }

  /** Whether it has outlasted a hold. With backfill, an estimate is believed until it has been overrun that long. */
  @inline
  isEndless(endlessBefore: f64): bool {
    return (
      this.startedAt <= endlessBefore && !(settings.backfill && this.endsAt > endlessBefore && this.endsAt < Infinity)
    );
  }

  /** The application and the ask that it makes room for, or NONE twice. */
  writeMarkedFor(): void {
    const mark = this.mark;
    const ask: Ask | null = mark === null ? null : mark.markedFor;
    output.int(ask === null ? NONE : ask.application.slot);
    output.int(ask === null ? NONE : ask.id);
  }

  write(): void {
    output.number(this.id);
    output.ints(this.ask.application.slot, this.ask.id, this.agent.slot);
    writeFrozen(this.shape.resources);
    output.number(this.shape.gpuShare);
    output.int(this.locality);
    output.int(this.gpuIndices.length);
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

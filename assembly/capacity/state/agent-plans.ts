import { IndexedSet } from "../../collections/indexed-set";
import { Shape } from "../room/shape";
import { Space } from "../room/space";
import { Container } from "./container";
import { Claim, Hold, Spot, inOrderOfPlans } from "./plan";
import { QueueAgent } from "./queue-agent";

const atStart = new Space();

/** What holds and claims do to one agent's room. */
export class AgentPlans {
  /** In the order of their plans. */
  readonly held: Array<Spot> = new Array<Spot>(0);
  readonly claimed: IndexedSet<Spot> = new IndexedSet<Spot>(offsetof<Spot>("placeOnAgent"));
  /** Nothing is placed here for the rest of the walk. */
  isClosed: bool = false;
  private leaving: i32 = 0;
  private readonly knownFuture: Space = new Space();
  private readonly knownSpare: Space = new Space();
  private isFutureKnown: bool = false;
  private isSpareKnown: bool = false;

  constructor(private readonly agent: QueueAgent) {}

  get isEmpty(): bool {
    return this.held.length + this.claimed.length + this.leaving === 0;
  }

  get future(): Space {
    if (this.claimed.length + this.leaving === 0) return this.agent.space;
    const future = this.knownFuture;
    if (this.isFutureKnown) return future;
    this.isFutureKnown = true;
    this.findAfterVictims(future);
    for (let i = 0; i < this.claimed.length; i++) future.take(this.claimed.at(i).shape, this.claimed.at(i).gpuIndices);
    return future;
  }

  get spare(): Space {
    if (!this.isSpareKnown) this.findRoom(Infinity, Infinity, this.knownSpare);
    this.isSpareKnown = true;
    return this.knownSpare;
  }

  findAfterVictims(room: Space): Space {
    const containers = this.agent.containers;
    room.copy(this.agent.space);
    for (let i = 0; this.leaving > 0 && i < containers.length; i++) {
      if (containers.at(i).isLeaving) room.giveBack(containers.at(i).shape, containers.at(i).gpuIndices);
    }
    return room;
  }

  /** What is free for a unit now. The numbers are those of `Hold.binds`. */
  findRoom(serial: f64, endsAt: f64, room: Space): Space {
    const held = this.held;
    room.copy(this.agent.space);
    if (this.isClosed) return room.exhaust();
    if (this.claimed.length > 0) room.lowerTo(this.future);
    for (let i = 0; i < held.length; i++) {
      const hold = changetype<Hold>(held[i].plan);
      if (!hold.binds(serial, endsAt)) continue;
      if (!hold.isTimed) room.keep(held[i].shape);
      else if (i + 1 === held.length || held[i + 1].plan !== hold) room.lowerTo(this.findAtStart(i, serial, endsAt));
    }
    return room;
  }

  isClaimedBeside(claim: Claim): bool {
    for (let i = 0; i < this.claimed.length; i++) if (this.claimed.at(i).plan !== claim) return true;
    return false;
  }

  hold(spot: Spot): void {
    const held = this.held;
    let place = held.push(spot) - 1;
    for (; place > 0 && inOrderOfPlans(spot, held[place - 1]) < 0; place--) held[place] = held[place - 1];
    held[place] = spot;
    this.isSpareKnown = false;
  }

  release(spot: Spot): void {
    this.held.splice(this.held.lastIndexOf(spot), 1);
    this.isSpareKnown = false;
  }

  countClaimed(spot: Spot, sign: i32): void {
    if (sign > 0) this.claimed.add(spot);
    else this.claimed.remove(spot);
    this.count(spot.shape, spot.gpuIndices, sign);
  }

  countLeaving(container: Container, sign: i32): void {
    this.leaving += sign;
    this.count(container.shape, container.gpuIndices, -sign);
  }

  /** A gang's drafts come one by one, and to work out the spare room anew looks at every container and spot here. */
  countArrival(container: Container): void {
    const shape = container.shape;
    const isPlain = container.endsAt === Infinity && shape.gpus === 0 && shape.bundle.size === 0;
    const staysKnown = this.isSpareKnown && isPlain;
    this.count(shape, container.gpuIndices, 1);
    if (staysKnown) this.knownSpare.take(shape, container.gpuIndices);
    this.isSpareKnown = staysKnown;
  }

  /** Call when something comes into its future, or with -1 goes. */
  count(shape: Shape, gpuIndices: StaticArray<i32>, sign: i32): void {
    this.isSpareKnown = false;
    // Ports that a victim and a claimant both have cannot be counted twice.
    if (shape.bundle.size > 0) this.isFutureKnown = false;
    if (this.isFutureKnown && sign > 0) this.knownFuture.take(shape, gpuIndices);
    else if (this.isFutureKnown) this.knownFuture.giveBack(shape, gpuIndices);
  }

  forgetSpare(): void {
    this.isSpareKnown = false;
    this.agent.notePlanned(true);
  }

  /** Call when the agent's total has changed. */
  forget(): void {
    this.isFutureKnown = this.isSpareKnown = false;
  }

  /** What will be left when the hold of that spot, which is its last here, starts. */
  private findAtStart(last: i32, serial: f64, endsAt: f64): Space {
    const time = changetype<Hold>(this.held[last].plan).startsAt;
    const containers = this.agent.containers;
    atStart.copy(this.agent.space);
    for (let i = 0; i < containers.length; i++) {
      if (containers.at(i).endsAt <= time) atStart.giveBack(containers.at(i).shape, containers.at(i).gpuIndices);
    }
    for (let i = 0; i <= last; i++) {
      if (changetype<Hold>(this.held[i].plan).binds(serial, endsAt)) atStart.keep(this.held[i].shape);
    }
    return atStart;
  }
}

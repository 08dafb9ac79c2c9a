import { LANES } from "../../../src/kernel/protocol";
import { fold, foldNumber } from "../../collections/hash";
import { Roster } from "../../collections/roster";
import { Bundle } from "../../resources/bundle";
import { FrozenBundle } from "../../resources/frozen-bundle";
import { Lanes } from "../../resources/lanes";
import { Quantities } from "../../resources/quantities";
import { SHAPE_BITS } from "./appetite";
import { Shape } from "./shape";
import { Stream } from "./stream";

/**
 * The shapes that wait in a partition, and which of them are known not to fit. That stands until an agent gains
 * enough for one, so a pass costs what it places and not what waits. No decision depends on what is remembered.
 */
export class FitMemory {
  /** The bits of the shapes that may fit. */
  hopefulBits: u32 = 0;
  private shapes: Map<u64, Shape> = new Map<u64, Shape>();
  private shapesOfBit: StaticArray<i32> = new StaticArray<i32>(SHAPE_BITS);
  private hopefulOfBit: StaticArray<i32> = new StaticArray<i32>(SHAPE_BITS);
  private scarce: Roster<Shape> = new Roster<Shape>(offsetof<Shape>("placeAmongScarce"));
  /** The streams that could not run even on an empty cluster. */
  private hopeless: Roster<Stream> = new Roster<Stream>(offsetof<Stream>("placeAsleep"));
  /** In each lane, the most that is free on an agent that has gained since the last pass. */
  private gained: Quantities = new Quantities();
  private hasGained: bool = false;

  /** A shape that waits already, or a new one. */
  shapeOf(resources: Bundle, gpuShare: i32, constraints: i32): Shape {
    let key = fold(fold(resources.size, gpuShare), constraints);
    for (let lane = 0; lane < LANES; lane++) key = foldNumber(key, resources.lane(lane));
    for (let i = 0; i < resources.size; i++)
      key = foldNumber(fold(key, resources.at(i).kind.id), resources.at(i).amount);
    const known = this.shapes.has(key) ? this.shapes.get(key) : null;
    if (known !== null && known.is(resources, gpuShare, constraints)) return known;
    const shape = new Shape(FrozenBundle.of(resources), gpuShare, constraints);
    shape.key = key;
    return shape;
  }

  add(stream: Stream): void {
    const shape = stream.shape;
    if (shape.streams++ > 0) return;
    this.shapes.set(shape.key, shape);
    shape.bit = 0;
    for (let bit = 1; bit < SHAPE_BITS; bit++) if (this.shapesOfBit[bit] < this.shapesOfBit[shape.bit]) shape.bit = bit;
    this.shapesOfBit[shape.bit]++;
    this.countHopeful(shape, 1);
  }

  remove(stream: Stream): void {
    const shape = stream.shape;
    stream.wake();
    if (--shape.streams > 0) return;
    if (shape.mostThatFit !== Infinity) this.forget(shape);
    this.countHopeful(shape, -1);
    this.shapesOfBit[shape.bit]--;
    if (this.shapes.has(shape.key) && this.shapes.get(shape.key) === shape) this.shapes.delete(shape.key);
  }

  noteMostThatFit(shape: Shape, count: i32): void {
    if (shape.mostThatFit === Infinity) this.scarce.add(shape);
    if (count === 0 && shape.mostThatFit > 0) this.countHopeful(shape, -1);
    shape.mostThatFit = count;
  }

  /** Hides a stream whose shape is scarce from passes that look for what fits. */
  putToSleep(stream: Stream): void {
    const shape = stream.shape;
    if (shape.sleepers === null) shape.sleepers = new Roster<Stream>(offsetof<Stream>("placeAsleep"));
    stream.sleepIn(shape.sleepers!, true);
  }

  giveUpOn(stream: Stream): void {
    stream.sleepIn(this.hopeless, false);
  }

  @inline
  noteGain(free: Lanes): void {
    this.gained.raiseLanes(free);
    this.hasGained = true;
  }

  beginPass(): void {
    if (!this.hasGained) return;
    const gained = this.gained;
    for (let i = this.scarce.length - 1; i >= 0; i--) {
      const shape = this.scarce.at(i);
      if (shape.fitsLanes(gained)) this.forget(shape);
    }
    gained.clear();
    this.hasGained = false;
  }

  forgetAll(): void {
    while (this.scarce.length > 0) this.forget(this.scarce.at(this.scarce.length - 1));
    wakeAll(this.hopeless);
  }

  private forget(shape: Shape): void {
    this.scarce.remove(shape);
    if (shape.mostThatFit === 0) this.countHopeful(shape, 1);
    shape.mostThatFit = Infinity;
    if (shape.sleepers !== null) wakeAll(shape.sleepers!);
  }

  private countHopeful(shape: Shape, change: i32): void {
    if ((this.hopefulOfBit[shape.bit] += change) > 0) this.hopefulBits |= 1 << shape.bit;
    else this.hopefulBits &= ~(1 << shape.bit);
  }
}

function wakeAll(streams: Roster<Stream>): void {
  while (streams.length > 0) streams.at(streams.length - 1).wake();
}

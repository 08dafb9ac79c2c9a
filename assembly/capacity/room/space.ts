import { GPUS, KindFlag, LANES, NONE } from "../../../src/engine/kernel/constants";
import { Bundle } from "../../resources/bundle";
import { Entry, UNIT } from "../../resources/entry";
import { MutableBundle } from "../../resources/mutable-bundle";
import { settings } from "../config/settings";
import { Shape } from "./shape";

export const NO_GPUS = new StaticArray<i32>(0);

const NOTHING = new Bundle();
const NO_USE = new StaticArray<f64>(0);
const excess = new MutableBundle();

/** What is used and free on an agent, down to each GPU: as it is, or as it would be. */
export class Space {
  total: Bundle = NOTHING;
  readonly used: MutableBundle = new MutableBundle();
  gpuCount: i32 = 0;
  idleGpus: i32 = 0;
  /** The most GPU that one container can have: all the idle ones, or else the largest part of one. */
  gpuRoom: f64 = 0;
  /** By index. It is longer than `gpuCount` after an agent has lost GPUs. */
  private gpuUse: StaticArray<f64> = NO_USE;

  constructor(readonly free: MutableBundle = new MutableBundle()) {}

  setTotal(total: Bundle): void {
    this.total = total;
    this.gpuCount = i32(total.lane(GPUS) / UNIT);
    this.reachGpus(this.gpuCount);
    this.findFree();
    this.findGpuRoom();
  }

  copy(other: Space): Space {
    this.total = other.total;
    this.used.copy(other.used);
    this.free.copy(other.free);
    this.gpuCount = other.gpuCount;
    this.idleGpus = other.idleGpus;
    this.gpuRoom = other.gpuRoom;
    this.reachGpus(other.gpuUse.length);
    for (let i = 0; i < this.gpuUse.length; i++) this.gpuUse[i] = i < other.gpuUse.length ? other.gpuUse[i] : 0;
    return this;
  }

  /** Becomes an agent with that total and nothing on it. */
  vacate(total: Bundle): Space {
    this.used.clear();
    this.gpuUse.fill(0);
    this.setTotal(total);
    return this;
  }

  @inline
  freeOfGpu(index: i32): f64 {
    return UNIT - unchecked(this.gpuUse[index]);
  }

  @inline
  fits(shape: Shape): bool {
    return shape.fitsLanes(this.free) && this.gpuRoom >= shape.gpus && this.free.containsTailOf(shape.bundle);
  }

  fitsOn(shape: Shape, gpuIndices: StaticArray<i32>): bool {
    return this.fits(shape) && this.firstTakenGpu(shape, gpuIndices) === NONE;
  }

  /** One of those GPUs that is not there or has no room for the shape, or NONE. */
  firstTakenGpu(shape: Shape, indices: StaticArray<i32>): i32 {
    for (let i = 0; i < indices.length; i++) {
      if (indices[i] >= this.gpuCount || this.freeOfGpu(indices[i]) < shape.ofEachGpu) return indices[i];
    }
    return NONE;
  }

  /** Whether no more is used than there is. False if that cannot be told from the sums, as with ports. */
  get isSurelySound(): bool {
    if (this.used.size > 0 || !this.total.coversLanes(this.used)) return false;
    for (let i = 0; i < this.gpuUse.length; i++) if (this.gpuUse[i] > (i < this.gpuCount ? UNIT : 0)) return false;
    return true;
  }

  /** How many containers of the shape fit. */
  slotsFor(shape: Shape): f64 {
    if (!this.fits(shape)) return 0;
    const bundle = shape.bundle;
    let slots = f64(i32.MAX_VALUE);
    for (let name = 0; name < LANES; name++) {
      if (bundle.lane(name) > 0 && settings.needsFree(name))
        slots = min(slots, this.free.lane(name) / bundle.lane(name));
    }
    for (let i = 0; i < bundle.size; i++) slots = min(slots, this.timesThere(bundle.at(i)));
    if (shape.gpuPart > 0) {
      let shares: f64 = 0;
      for (let i = 0; i < this.gpuCount; i++) shares += floor(max(0, this.freeOfGpu(i)) / shape.gpuPart);
      slots = min(slots, shares);
    } else if (shape.gpus > 0) {
      slots = min(slots, (this.idleGpus * UNIT) / shape.gpus);
    }
    return floor(slots);
  }

  /** For a shape that fits: the first idle GPUs, or for a share the fullest that has room. */
  pickGpus(shape: Shape): StaticArray<i32> {
    if (shape.gpus === 0) return NO_GPUS;
    const share = shape.gpuPart;
    const picked = new StaticArray<i32>(share > 0 ? 1 : i32(shape.gpus / UNIT));
    if (share === 0) {
      for (let i = 0, count = 0; count < picked.length; i++) if (this.gpuUse[i] === 0) picked[count++] = i;
      return picked;
    }
    for (let i = 0, least: f64 = Infinity; i < this.gpuCount; i++) {
      const free = this.freeOfGpu(i);
      if (free < share || free >= least) continue;
      least = free;
      picked[0] = i;
    }
    return picked;
  }

  take(shape: Shape, gpuIndices: StaticArray<i32>): void {
    this.used.add(shape.bundle);
    this.free.subtract(shape.bundle);
    if (gpuIndices.length > 0) this.useGpus(shape, gpuIndices, 1);
  }

  giveBack(shape: Shape, gpuIndices: StaticArray<i32>): void {
    this.used.subtract(shape.bundle);
    // More may be used than there is, so adding to what is free would be wrong.
    this.findFree();
    if (gpuIndices.length > 0) this.useGpus(shape, gpuIndices, -1);
  }

  /** Keeps room for one container, which need not fit, on the emptiest GPUs. Those then only get emptier. */
  keep(shape: Shape): void {
    let freeGpus = this.free.lane(GPUS);
    this.take(shape, NO_GPUS);
    if (shape.gpus === 0 || this.gpuCount === 0) return;
    const use = this.gpuUse;
    for (let left = ceil(shape.gpus / UNIT); left > 0; left--) {
      let emptiest = 0;
      for (let i = 1; i < this.gpuCount && use[emptiest] > 0; i++) if (use[i] < use[emptiest]) emptiest = i;
      freeGpus -= min(shape.ofEachGpu, max(0, this.freeOfGpu(emptiest)));
      use[emptiest] += shape.ofEachGpu;
    }
    // What those lack must not be taken from the others.
    this.free.setLane(GPUS, max(0, freeGpus));
    this.findGpuRoom();
  }

  /** Leaves free only what is free in the other too. Nothing can be given back afterwards. */
  lowerTo(other: Space): void {
    excess.copy(this.free);
    excess.subtract(other.free);
    this.free.subtract(excess);
    for (let i = 0; i < this.gpuCount; i++) this.gpuUse[i] = max(this.gpuUse[i], other.gpuUse[i]);
    this.findGpuRoom();
  }

  /** Leaves nothing free. Nothing can be given back afterwards. */
  exhaust(): Space {
    this.free.clear();
    this.gpuUse.fill(UNIT);
    this.findGpuRoom();
    return this;
  }

  @inline
  private findFree(): void {
    this.free.copy(this.total);
    this.free.subtract(this.used);
  }

  private useGpus(shape: Shape, indices: StaticArray<i32>, sign: f64): void {
    for (let i = 0; i < indices.length; i++) {
      this.reachGpus(indices[i] + 1);
      this.gpuUse[indices[i]] += sign * shape.ofEachGpu;
    }
    this.findGpuRoom();
  }

  private findGpuRoom(): void {
    let largestPart: f64 = 0;
    this.idleGpus = 0;
    for (let i = 0; i < this.gpuCount; i++) {
      largestPart = max(largestPart, this.freeOfGpu(i));
      this.idleGpus += i32(this.freeOfGpu(i) === UNIT);
    }
    this.gpuRoom = max(largestPart, this.idleGpus * UNIT);
  }

  private reachGpus(count: i32): void {
    if (count <= this.gpuUse.length) return;
    this.gpuUse = this.gpuUse.concat<StaticArray<f64>>(new StaticArray<f64>(count - this.gpuUse.length));
  }

  /** For an entry that is free. The same ports are there only once. */
  private timesThere(entry: Entry): f64 {
    if (entry.members !== null) return 1;
    let i = 0;
    while (this.free.at(i).compare(entry) !== 0) i++;
    const free = this.free.at(i);
    return entry.kind.is(KindFlag.Indivisible) ? free.copies / entry.copies : free.amount / entry.amount;
  }
}

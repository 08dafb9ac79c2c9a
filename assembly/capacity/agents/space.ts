import { GPUS, KindFlag, LANES } from "../../../src/kernel/protocol";
import { Bundle } from "../../resources/bundle";
import { Entry, UNIT } from "../../resources/entry";
import { MutableBundle } from "../../resources/mutable-bundle";
import { settings } from "../settings";
import { Shape } from "../work/shape";

export const NO_GPUS = new StaticArray<i32>(0);
export const WHOLE_GPU: i32 = 1000;

const NOTHING = new Bundle();

/** What is used and free on an agent, down to each GPU: as it is, or as it would be. */
export class Space {
  total: Bundle = NOTHING;
  readonly used: MutableBundle = new MutableBundle();
  gpuCount: i32 = 0;
  idleGpus: i32 = 0;
  /** The most GPU that one container can have: all the idle ones, or else the largest part of one. */
  gpuRoom: f64 = 0;
  /** By index. It is longer than `gpuCount` after an agent has lost GPUs. */
  private gpuUse: StaticArray<i32> = NO_GPUS;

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
  freeOfGpu(index: i32): i32 {
    return WHOLE_GPU - unchecked(this.gpuUse[index]);
  }

  @inline
  fits(shape: Shape): bool {
    return shape.fitsLanes(this.free) && this.gpuRoom >= shape.gpus && this.free.containsTailOf(shape.bundle);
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
    if (shape.gpuShare > 0) {
      let shares = 0;
      for (let i = 0; i < this.gpuCount; i++) shares += max(0, this.freeOfGpu(i)) / shape.gpuShare;
      slots = min(slots, shares);
    } else if (shape.gpus > 0) {
      slots = min(slots, (this.idleGpus * UNIT) / shape.gpus);
    }
    return floor(slots);
  }

  /** For a shape that fits: the first idle GPUs, or for a share the fullest that has room. */
  pickGpus(shape: Shape): StaticArray<i32> {
    if (shape.gpus === 0) return NO_GPUS;
    const share = shape.gpuShare;
    const picked = new StaticArray<i32>(share > 0 ? 1 : i32(shape.gpus / UNIT));
    if (share === 0) {
      for (let i = 0, count = 0; count < picked.length; i++) if (this.gpuUse[i] === 0) picked[count++] = i;
      return picked;
    }
    for (let i = 0, least = i32.MAX_VALUE; i < this.gpuCount; i++) {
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

  @inline
  private findFree(): void {
    this.free.copy(this.total);
    this.free.subtract(this.used);
  }

  private useGpus(shape: Shape, indices: StaticArray<i32>, sign: i32): void {
    for (let i = 0; i < indices.length; i++) {
      this.reachGpus(indices[i] + 1);
      this.gpuUse[indices[i]] += sign * (shape.gpuShare > 0 ? shape.gpuShare : WHOLE_GPU);
    }
    this.findGpuRoom();
  }

  private findGpuRoom(): void {
    let largestPart = 0;
    this.idleGpus = 0;
    for (let i = 0; i < this.gpuCount; i++) {
      largestPart = max(largestPart, this.freeOfGpu(i));
      this.idleGpus += i32(this.freeOfGpu(i) === WHOLE_GPU);
    }
    this.gpuRoom = max(largestPart, this.idleGpus * WHOLE_GPU);
  }

  private reachGpus(count: i32): void {
    if (count <= this.gpuUse.length) return;
    this.gpuUse = this.gpuUse.concat<StaticArray<i32>>(new StaticArray<i32>(count - this.gpuUse.length));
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

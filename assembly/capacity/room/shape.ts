import { CPUS, GPUS, KindFlag, LANES, MEM, gpuPartOf } from "../../../src/engine/kernel/constants";
import { fold, foldNumber } from "../../collections/hash";
import { isAnyOfPairs } from "../../collections/vectors";
import { Bundle } from "../../resources/bundle";
import { UNIT } from "../../resources/entry";
import { FrozenBundle } from "../../resources/frozen-bundle";
import { Lanes } from "../../resources/lanes";
import { MutableBundle } from "../../resources/mutable-bundle";
import { Quantities } from "../../resources/quantities";
import { settings } from "../config/settings";

const withShare = new MutableBundle();

/** What one container takes, and where it may go. The like asks of a partition share one, and what is known of it. */
export class Shape {
  /** Its resources and its GPU share. */
  readonly bundle: FrozenBundle;
  /** The scalars of that, which queues count. */
  readonly size: Quantities = new Quantities();

  /** What it takes of one GPU, in thousandths, or 0 if it takes whole ones. */
  readonly gpuPart: f64;
  readonly key: u64;

  // The rest belongs to FitMemory.
  groups: i32 = 0;
  bit: i32 = 0;
  /** No more than this many containers fit now. */
  mostThatFit: f64 = Infinity;
  placeAmongScarce: i32 = 0;

  constructor(
    readonly resources: FrozenBundle,
    /** As it was stated, or 0. */
    readonly gpuShare: f64,
    readonly constraints: i32,
  ) {
    this.gpuPart = gpuPartOf(gpuShare);
    this.key = keyOfShape(resources, gpuShare, constraints);
    this.bundle = gpuShare === 0 ? resources : addShare(resources, gpuPartOf(gpuShare));
    this.size.setToBundle(this.bundle, KindFlag.Scalar);
  }

  /** What it takes of each of its GPUs. */
  @inline
  get ofEachGpu(): f64 {
    return this.gpuPart > 0 ? this.gpuPart : UNIT;
  }

  @inline
  get gpus(): f64 {
    return this.bundle.lane(GPUS);
  }

  /** The cpus and mem that must be free. */
  @inline
  get neededLow(): v128 {
    const low = this.bundle.low;
    return settings.arithmetic.countsOnlyMem ? f64x2.replace_lane(low, 0, 0) : low;
  }

  @inline
  fitsLanes(free: Lanes): bool {
    return !isAnyOfPairs(f64x2.lt(free.low, this.neededLow), f64x2.lt(free.high, this.bundle.high));
  }

  /** By gpus, then cpus, then mem. */
  exceeds(other: Shape): bool {
    if (this.gpus !== other.gpus) return this.gpus > other.gpus;
    const name = this.bundle.lane(CPUS) === other.bundle.lane(CPUS) ? MEM : CPUS;
    return this.bundle.lane(name) > other.bundle.lane(name);
  }

  @inline
  equals(other: Shape): bool {
    return this === other || this.is(other.resources, other.gpuShare, other.constraints);
  }

  is(resources: Bundle, gpuShare: f64, constraints: i32): bool {
    if (this.gpuShare !== gpuShare || this.constraints !== constraints) return false;
    return this.resources === resources || (this.resources.contains(resources) && resources.contains(this.resources));
  }
}

export function keyOfShape(resources: Bundle, gpuShare: f64, constraints: i32): u64 {
  let key = fold(foldNumber(resources.size, gpuShare), constraints);
  for (let lane = 0; lane < LANES; lane++) key = foldNumber(key, resources.lane(lane));
  for (let i = 0; i < resources.size; i++) key = foldNumber(fold(key, resources.at(i).kind.id), resources.at(i).amount);
  return key;
}

function addShare(resources: Bundle, gpuPart: f64): FrozenBundle {
  withShare.copy(resources);
  withShare.setLane(GPUS, gpuPart);
  return FrozenBundle.of(withShare);
}

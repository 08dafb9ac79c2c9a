import { GPUS, KindFlag } from "../../../src/kernel/protocol";
import { Calculator } from "../../../src/kernel/queue-protocol";
import { Roster } from "../../collections/roster";
import { isAnyOfPairs } from "../../collections/vectors";
import { Bundle } from "../../resources/bundle";
import { FrozenBundle } from "../../resources/frozen-bundle";
import { Lanes } from "../../resources/lanes";
import { MutableBundle } from "../../resources/mutable-bundle";
import { Quantities } from "../../resources/quantities";
import { settings } from "../settings";
import { Stream } from "./stream";

const withShare = new MutableBundle();

/** What one container takes, and where it may go. The like asks of a partition share one, and what is known of it. */
export class Shape {
  /** Its resources and its GPU share. */
  readonly bundle: FrozenBundle;
  /** The scalars of that, which queues count. */
  readonly size: Quantities = new Quantities();

  // The rest belongs to FitMemory.
  key: u64 = 0;
  streams: i32 = 0;
  bit: i32 = 0;
  /** No more than this many containers fit now. */
  mostThatFit: f64 = Infinity;
  placeAmongScarce: i32 = 0;
  sleepers: Roster<Stream> | null = null;

  constructor(
    readonly resources: FrozenBundle,
    /** In thousandths of a GPU, or 0. */
    readonly gpuShare: i32,
    readonly constraints: i32,
  ) {
    this.bundle = gpuShare === 0 ? resources : addShare(resources, gpuShare);
    this.size.setToBundle(this.bundle, KindFlag.Scalar);
  }

  @inline
  get gpus(): f64 {
    return this.bundle.lane(GPUS);
  }

  /** The cpus and mem that must be free. */
  @inline
  get neededLow(): v128 {
    const low = this.bundle.low;
    return settings.calculator === Calculator.Memory ? f64x2.replace_lane(low, 0, 0) : low;
  }

  @inline
  fitsLanes(free: Lanes): bool {
    return !isAnyOfPairs(f64x2.lt(free.low, this.neededLow), f64x2.lt(free.high, this.bundle.high));
  }

  is(resources: Bundle, gpuShare: i32, constraints: i32): bool {
    if (this.gpuShare !== gpuShare || this.constraints !== constraints) return false;
    return this.resources === resources || (this.resources.contains(resources) && resources.contains(this.resources));
  }
}

function addShare(resources: Bundle, gpuShare: i32): FrozenBundle {
  withShare.copy(resources);
  withShare.setLane(GPUS, gpuShare);
  return FrozenBundle.of(withShare);
}

import { Counter, GPUS, KindFlag } from "../../src/engine/kernel/constants";
import { Bundle } from "../resources/bundle";
import { FrozenBundle } from "../resources/frozen-bundle";
import { MutableBundle } from "../resources/mutable-bundle";
import { count } from "../wire/counters";
import { Attributes } from "./attributes";

const NOTHING = new FrozenBundle();

/** What every policy knows of a machine. It extends its free resources, so that a visit fetches one object. */
export class Agent extends MutableBundle {
  /** Its place in the order of joining. Decisions go by this, never by the slot, which differs between transports. */
  readonly serial: f64 = count(Counter.AgentsJoined);
  total: FrozenBundle = NOTHING;
  active: bool = true;
  /** Whether its total has GPUs, free or not. */
  hasGpus: bool = false;

  constructor(
    readonly slot: i32,
    public attributes: Attributes,
  ) {
    super();
  }

  @inline
  get free(): MutableBundle {
    return this;
  }

  setTotal(total: Bundle): void {
    this.total = FrozenBundle.of(total);
    this.hasGpus = total.lane(GPUS) > 0;
    for (let i = 0; i < total.size; i++) {
      const kind = total.at(i).kind;
      if (kind.name === GPUS && kind.is(KindFlag.Scalar)) this.hasGpus = true;
    }
  }
}

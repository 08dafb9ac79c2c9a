import { CPUS, MEM, NONE } from "../../../src/engine/kernel/protocol";
import { Quantities } from "../../resources/quantities";

/** The numbers of a calculator. */
export class Arithmetic {
  constructor(
    /** What guarantees and limits are multiples of, in thousandths. */
    readonly grain: f64,
    /** Whether ratios have 32 bits, as Hadoop's do. */
    readonly hasNarrowRatios: bool,
    /** Whether queues and users are measured in mem alone, and agents' cpus may be oversubscribed. */
    readonly countsOnlyMem: bool,
  ) {}
}

class PreemptionSettings {
  isOn: bool = false;
  /** Whether it is on, and does more than observe. */
  kills: bool = false;
  graceMs: f64 = 0;
  minimumRunMs: f64 = 0;
  tolerance: f64 = 0;
  // These three are for heartbeats.
  intervalMs: f64 = 0;
  roundFraction: f64 = 1;
  reclaimFraction: f64 = 1;
}

class HeartbeatSettings {
  maxContainers: f64 = Infinity;
  maxOffSwitch: f64 = Infinity;
  nodeDelay: f64 = 0;
  rackDelay: f64 = NONE;
  rackResets: bool = true;
  continueLooking: bool = true;
}

class Settings {
  rootGoesByPriority: bool = false;
  backfill: bool = false;
  holdAfterMs: f64 = Infinity;
  holdLimitMs: f64 = Infinity;
  hasSharedPartitions: bool = false;
  arithmetic: Arithmetic = new Arithmetic(1, false, false);
  readonly minimum: Quantities = new Quantities();
  readonly maximum: Quantities = Quantities.unlimited();
  maxApplications: f64 = Infinity;
  maxPriority: f64 = Infinity;
  readonly preemption: PreemptionSettings = new PreemptionSettings();
  readonly heartbeat: HeartbeatSettings = new HeartbeatSettings();

  /** Whether queues and users are measured in this name. */
  @inline
  counts(name: i32): bool {
    return !this.arithmetic.countsOnlyMem || name === MEM;
  }

  /** Whether an agent must have this name free. */
  @inline
  needsFree(name: i32): bool {
    return !this.arithmetic.countsOnlyMem || name !== CPUS;
  }
}

export const settings = new Settings();

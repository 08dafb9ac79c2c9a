import { CPUS, MEM, NONE } from "../../src/kernel/protocol";
import { Calculator, Placement } from "../../src/kernel/queue-protocol";
import { Quantities } from "../resources/quantities";

class PreemptionSettings {
  isOn: bool = false;
  graceMs: f64 = 0;
  intervalMs: f64 = 0;
  minimumRunMs: f64 = 0;
  roundFraction: f64 = 1;
  tolerance: f64 = 0;
  reclaimFraction: f64 = 1;
  observeOnly: bool = false;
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
  placement: Placement = Placement.Spread;
  backfill: bool = false;
  holdAfterMs: f64 = Infinity;
  holdLimitMs: f64 = Infinity;
  calculator: Calculator = Calculator.Exact;
  readonly minimum: Quantities = new Quantities();
  readonly maximum: Quantities = Quantities.unlimited();
  maxApplications: f64 = Infinity;
  maxPriority: f64 = Infinity;
  readonly preemption: PreemptionSettings = new PreemptionSettings();
  readonly heartbeat: HeartbeatSettings = new HeartbeatSettings();

  @inline
  get isExact(): bool {
    return this.calculator === Calculator.Exact;
  }

  /** Whether queues and users are measured in this name. */
  @inline
  counts(name: i32): bool {
    return this.calculator !== Calculator.Memory || name === MEM;
  }

  /** Whether an agent must have this name free. */
  @inline
  needsFree(name: i32): bool {
    return this.calculator !== Calculator.Memory || name !== CPUS;
  }
}

export const settings = new Settings();

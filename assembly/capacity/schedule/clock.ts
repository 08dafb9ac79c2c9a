import { addUsage } from "../orders/usage";
import { settle } from "../pipeline/settle";
import { call } from "../state/call";
import { partitionsInOrder } from "../state/partition";
import { policy } from "../state/policy";

const MINUTE_MS: f64 = 60000;

class Clock {
  /** The minute up to which usage is counted, or -Infinity before the first. */
  steppedAt: f64 = -Infinity;

  /** Call before anything changes, once the command cannot be refused. What is held is looked at on each minute. */
  @inline
  advanceTo(now: f64): void {
    call.now = now;
    if (now >= this.steppedAt + MINUTE_MS) this.stepTo(floor(now / MINUTE_MS) * MINUTE_MS);
  }

  private stepTo(minute: f64): void {
    const ms = minute - this.steppedAt;
    this.steppedAt = minute;
    for (let i = 0; ms < Infinity && !policy.isHeartbeat && i < partitionsInOrder.length; i++) {
      const partition = partitionsInOrder[i];
      if (partition.agents.length === 0) continue;
      settle(partition);
      addUsage(partition, ms);
    }
  }
}

export const clock = new Clock();

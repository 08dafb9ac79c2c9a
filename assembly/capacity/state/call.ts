import { Counter, MAX_PLACED } from "../../../src/engine/kernel/constants";
import { counters } from "../../wire/counters";
import { Container } from "./container";
import { HOUR_MS } from "./tenant";

/** The command that is under way. */
class Call {
  now: f64 = 0;
  /** The minute up to which usage is counted, or -Infinity before the first. */
  steppedAt: f64 = -Infinity;
  /** Counts the calls that decide. */
  serial: f64 = 0;
  /** Containers with higher ids were placed by this call, and can still be taken back. */
  lastIdBefore: f64 = Infinity;
  /** How many more containers it may place or claim. */
  budget: i32 = MAX_PLACED;

  /** The start of the hour of `steppedAt`. */
  @inline
  get hour(): f64 {
    return floor(this.steppedAt / HOUR_MS) * HOUR_MS;
  }

  beginDeciding(): void {
    this.serial++;
    this.lastIdBefore = counters[Counter.LastContainerId];
    this.budget = MAX_PLACED;
  }

  @inline
  isFresh(container: Container): bool {
    return container.id > this.lastIdBefore;
  }
}

export const call = new Call();

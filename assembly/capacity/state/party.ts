import { Quantities } from "../../resources/quantities";
import { Node, PRESENT, unbounded } from "../tree/node";

export const HOUR_MS: f64 = 3600000;

/** A queue or a user within one partition: something that holds resources, and takes turns with its siblings. */
export abstract class Party extends Node {
  /** Reservations and claims included. */
  readonly held: Quantities = new Quantities();
  /** Its ratio summed over the milliseconds in which a sibling waited, above the level of those that are served. */
  usage: f64 = 0;

  // The rest lasts for one walk of `schedule`. The numbers are those of walks.
  /** It goes after its equals. */
  isBehind: bool = false;
  /** Nothing below it can be served. */
  isStalled: bool = false;
  headIn: u32 = 0;
  servedIn: u32 = 0;
  limitMetIn: u32 = 0;
  lostIn: u32 = 0;

  /** What it holds, as a part of what it is entitled to. */
  abstract findRatio(): f64;

  setUsage(usage: f64): void {
    if (usage !== this.usage) this.markStale();
    this.usage = usage;
  }

  @inline
  get waits(): bool {
    return (this.childBits & PRESENT) !== 0;
  }

  /** Takes its children's summary, or only whether there are any. */
  @inline
  protected sumUpChildren(isHidden: bool): void {
    const top = this.topChild;
    if (top === null || isHidden) {
      this.bits = this.childBits & PRESENT;
      this.need = this.want = unbounded();
    } else {
      this.bits = top.bitsBelow;
      this.need = top.needBelow;
      this.want = top.wantBelow;
    }
  }
}

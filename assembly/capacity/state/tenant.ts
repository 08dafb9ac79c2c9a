import { Quantities } from "../../resources/quantities";
import { Node, PRESENT, unbounded } from "../tree/node";
import { policy } from "./policy";

export const HOUR_MS: f64 = 3600000;
export const DAY_MS: f64 = 24 * HOUR_MS;

/** A queue or a user within one partition: something that holds resources, and takes turns with its siblings. */
export abstract class Tenant extends Node {
  /** Reservations and claims included. */
  readonly held: Quantities = new Quantities();
  /** Its ratio summed over the milliseconds in which a sibling waited, above the level of those that are served. */
  usage: f64 = 0;
  /** Always 0 without a dispatcher; see orders/turns.ts. */
  turns: f64 = 0;
  chargedIn: u32 = 0;
  /** It is new or back from being idle, and has not been charged since. */
  isNewcomer: bool = false;
  /** How long it has held something and waited for more without a turn. Infinity once that is too long. */
  unservedMs: f64 = 0;
  /** The longest that one of its containers has lately run, if that was long. */
  longRunMs: f64 = 0;
  /** Of what it holds: the masters that started before they had asked for anything. */
  bareMasters: Quantities | null = null;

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

  /** The same if it held that much. */
  abstract ratioFor(held: Quantities): f64;

  /** It gets one turn whatever its usage, which what it holds would otherwise keep high for ever. */
  @inline
  get isStarved(): bool {
    return this.unservedMs === Infinity;
  }

  @inline
  get hasHistory(): bool {
    return this.usage !== 0 || this.unservedMs !== 0 || this.longRunMs !== 0;
  }

  makeBareMasters(): Quantities {
    if (this.bareMasters === null) this.bareMasters = new Quantities();
    return this.bareMasters!;
  }

  setHistory(usage: f64, unservedMs: f64, longRunMs: f64): void {
    if (usage !== this.usage || unservedMs !== this.unservedMs) this.markStale();
    this.usage = usage;
    this.unservedMs = unservedMs;
    this.longRunMs = longRunMs;
  }

  /** Whether it waits for anything that it could get here. */
  wants(): bool {
    return this.waits;
  }

  /** The two lowest bits of its tier. */
  @inline
  protected get turnBits(): i32 {
    return (i32(this.isBehind) << 1) | i32(!this.isStarved || policy.isHeartbeat);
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

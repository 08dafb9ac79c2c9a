import { mix } from "../collections/hash";
import { KeyedList } from "../collections/keyed-list";
import { PREFETCHED, keepRead } from "../collections/prefetch";

export interface Visited {
  /** Reads what a visit will need. */
  touch(): f64;
}

/**
 * The order in which a pass visits agents. A shuffle sorts them by a seeded hash of their serials, so any two are in
 * the same order whichever others are left out, and skipping agents that cannot matter changes no decision.
 */
export class VisitOrder<T extends Visited> {
  private shuffled: bool = false;
  private seed: u32 = 0;
  private salt: u32 = 0;
  private list: KeyedList<T> = new KeyedList<T>();

  configure(shuffled: bool, seed: i64): void {
    this.shuffled = shuffled;
    this.seed = mix(mix(u32(seed >> 32)) ^ u32(seed));
  }

  get length(): i32 {
    return this.list.length;
  }

  beginPass(pass: f64): void {
    this.salt = mix(this.seed + mix(u32(u64(pass))));
  }

  /** Starts a list of at most that many agents. Add them, and sort. */
  reset(capacity: i32): void {
    this.list.reset(capacity);
  }

  /** In this pass, agents are in the order of their keys. It takes the low bits of a serial. */
  @inline
  keyOf(serial: u32): u32 {
    return this.shuffled ? mix(mix(serial) ^ this.salt) : serial;
  }

  @inline
  add(key: u32, agent: T): void {
    this.list.push(key, agent);
  }

  /** `isWhole` is whether the keys have not been picked by their size. */
  sort(isWhole: bool): void {
    this.list.sort(this.shuffled && isWhole);
  }

  @inline
  at(index: i32): T {
    if ((index & (PREFETCHED - 1)) === 0) this.prefetch(index);
    return this.list.at(index);
  }

  private prefetch(start: i32): void {
    let read: f64 = 0;
    for (let i = start, end = min(start + PREFETCHED, this.list.length); i < end; i++) read += this.list.at(i).touch();
    keepRead(read);
  }
}

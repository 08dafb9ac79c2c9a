import { mix } from "../collections/hash";
import { KeyedList } from "../collections/keyed-list";
import { PREFETCHED, keepRead } from "../collections/prefetch";

export interface Visited {
  readonly serial: f64;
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

  /** Starts the pass of that number, over at most that many agents. Add them, and sort. */
  begin(pass: f64, capacity: i32): void {
    this.salt = mix(this.seed + mix(u32(u64(pass))));
    this.list.reset(capacity);
  }

  @inline
  add(agent: T): void {
    const serial = u32(i64(agent.serial));
    this.list.push(this.shuffled ? mix(mix(serial) ^ this.salt) : serial, agent);
  }

  sort(): void {
    this.list.sort(this.shuffled);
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

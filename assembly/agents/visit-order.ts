import { mix } from "../collections/hash";
import { KeyedList } from "../collections/keyed-list";

/**
 * The order in which a pass visits agents. A shuffle sorts them by a seeded hash of their serials, so any two are in
 * the same order whichever others are left out, and skipping agents that cannot matter changes no decision.
 */
export class VisitOrder<T> {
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
    return this.list.at(index);
  }
}

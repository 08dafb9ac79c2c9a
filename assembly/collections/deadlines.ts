import { List } from "./list";

export interface HasDeadline {
  /** Its place in the heap. */
  queuedAt: i32;
}

/** A binary heap of things that end at a time, soonest first. Any of them can be removed. */
export class Deadlines<T extends HasDeadline> {
  private items: List<T> = new List<T>();
  private times: List<f64> = new List<f64>();

  @inline
  get size(): i32 {
    return this.items.length;
  }

  /** Infinity if there is none. */
  @inline
  get soonest(): f64 {
    return this.size === 0 ? Infinity : this.times.at(0);
  }

  @inline
  at(place: i32): T {
    return this.items.at(place);
  }

  timeOf(item: T): f64 {
    return this.times.at(item.queuedAt);
  }

  /** Adds those that end by that time, in no particular order. */
  listDue(time: f64, due: Array<T>, place: i32 = 0): void {
    if (place >= this.size || this.times.at(place) > time) return;
    due.push(this.items.at(place));
    this.listDue(time, due, 2 * place + 1);
    this.listDue(time, due, 2 * place + 2);
  }

  add(item: T, time: f64): void {
    this.times.push(time);
    const place = this.items.push(item);
    item.queuedAt = place;
    if (place > 0 && this.times.at((place - 1) >> 1) > time) this.settle(item, time, place);
  }

  remove(item: T): void {
    const last = this.items.pop();
    const time = this.times.pop();
    if (last !== item) this.settle(last, time, item.queuedAt);
  }

  /** Puts the item into the heap, starting from a free place. */
  private settle(item: T, time: f64, place: i32): void {
    const times = this.times;
    while (place > 0 && times.at((place - 1) >> 1) > time) place = this.moveTo(place, (place - 1) >> 1);
    for (let child = 2 * place + 1; child < times.length; child = 2 * place + 1) {
      if (child + 1 < times.length && times.at(child + 1) < times.at(child)) child++;
      if (times.at(child) >= time) break;
      place = this.moveTo(place, child);
    }
    this.put(item, time, place);
  }

  /** Returns the place that has become free. */
  private moveTo(place: i32, from: i32): i32 {
    this.put(this.items.at(from), this.times.at(from), place);
    return from;
  }

  @inline
  private put(item: T, time: f64, place: i32): void {
    this.items.set(place, item);
    this.times.set(place, time);
    item.queuedAt = place;
  }
}

import { List } from "./list";

/** A binary heap, whose first item precedes all the others. */
export class Heap<T> {
  private readonly items: List<T> = new List<T>();

  constructor(private readonly precedes: (a: T, b: T) => bool) {}

  @inline
  get size(): i32 {
    return this.items.length;
  }

  @inline
  get first(): T {
    return this.items.at(0);
  }

  clear(): void {
    this.items.truncate(0);
  }

  push(item: T): void {
    const items = this.items;
    let place = items.push(item);
    for (; place > 0 && this.precedes(item, items.at((place - 1) >> 1)); place = (place - 1) >> 1) {
      items.set(place, items.at((place - 1) >> 1));
    }
    items.set(place, item);
  }

  pop(): T {
    const items = this.items;
    const first = items.at(0);
    const last = items.pop();
    if (items.length === 0) return first;
    let place = 0;
    for (let child = 1; child < items.length; child = 2 * place + 1) {
      if (child + 1 < items.length && this.precedes(items.at(child + 1), items.at(child))) child++;
      if (this.precedes(last, items.at(child))) break;
      items.set(place, items.at(child));
      place = child;
    }
    items.set(place, last);
    return first;
  }
}

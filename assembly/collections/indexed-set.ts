import { List } from "./list";

/** A set in no particular order, whose members keep their own place in it. Sort it before anything depends on order. */
export class IndexedSet<T> extends List<T> {
  /** `placeOffset` is the `offsetof` the members' field for that place. */
  constructor(
    private placeOffset: usize,
    capacity: i32 = 4,
  ) {
    super(capacity);
  }

  @inline
  add(member: T): void {
    store<i32>(changetype<usize>(member) + this.placeOffset, this.push(member));
  }

  remove(member: T): void {
    const place = load<i32>(changetype<usize>(member) + this.placeOffset);
    const last = this.pop();
    if (last === member) return;
    this.set(place, last);
    store<i32>(changetype<usize>(last) + this.placeOffset, place);
  }
}

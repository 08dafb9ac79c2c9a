/** A growing array whose accessors are inlined, which those of Array are not. It is for the paths of a cycle. */
export class List<T> {
  length: i32 = 0;
  private items: StaticArray<T>;

  /** Items that fit the first capacity lie beside the list in memory, and so come into the cache with it. */
  constructor(private capacity: i32 = 4) {
    this.items = new StaticArray<T>(capacity);
  }

  @inline
  at(index: i32): T {
    if (u32(index) >= u32(this.length)) unreachable();
    return unchecked(this.items[index]);
  }

  @inline
  set(index: i32, item: T): void {
    if (u32(index) >= u32(this.length)) unreachable();
    unchecked((this.items[index] = item));
  }

  /** Returns the item's index. */
  @inline
  push(item: T): i32 {
    const index = this.length++;
    if (index === this.capacity) this.grow();
    unchecked((this.items[index] = item));
    return index;
  }

  @inline
  pop(): T {
    const last = this.length - 1;
    const item = this.at(last);
    if (isManaged<T>()) this.wipe(last);
    this.length = last;
    return item;
  }

  @inline
  truncate(length: i32): void {
    if (isManaged<T>()) for (let i = length; i < this.length; i++) this.wipe(i);
    this.length = length;
  }

  toArray(): Array<T> {
    return this.items.slice<Array<T>>(0, this.length);
  }

  /** The collector follows every place of the array, in use or not. */
  @inline
  private wipe(index: i32): void {
    store<usize>(changetype<usize>(this.items) + index * sizeof<T>(), 0);
  }

  private grow(): void {
    const old = this.items;
    this.items = new StaticArray<T>((this.capacity *= 2));
    memory.copy(changetype<usize>(this.items), changetype<usize>(old), old.length * sizeof<T>());
  }
}

export function listOf<T>(items: Array<T>): List<T> {
  const list = new List<T>(max(1, items.length));
  for (let i = 0; i < items.length; i++) list.push(items[i]);
  return list;
}

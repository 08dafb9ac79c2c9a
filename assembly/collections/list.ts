/** A growing array whose accessors are inlined, which those of Array are not. It is for the paths of a cycle. */
export class List<T> {
  length: i32 = 0;
  private items: StaticArray<T> = new StaticArray<T>(4);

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
    if (index === this.items.length) this.grow();
    unchecked((this.items[index] = item));
    return index;
  }

  @inline
  pop(): T {
    const item = this.at(this.length - 1);
    this.truncate(this.length - 1);
    return item;
  }

  @inline
  truncate(length: i32): void {
    // The collector follows every place of the array, in use or not.
    if (isManaged<T>()) {
      for (let i = length; i < this.length; i++) store<usize>(changetype<usize>(this.items) + i * sizeof<T>(), 0);
    }
    this.length = length;
  }

  toArray(): Array<T> {
    return this.items.slice<Array<T>>(0, this.length);
  }

  private grow(): void {
    const old = this.items;
    this.items = new StaticArray<T>(old.length * 2);
    memory.copy(changetype<usize>(this.items), changetype<usize>(old), old.length * sizeof<T>());
  }
}

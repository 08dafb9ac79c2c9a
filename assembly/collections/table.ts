import { List } from "./list";

/** Records by the number that the host gave them. */
export class Table<T> {
  size: i32 = 0;
  private rows: List<T | null> = new List<T | null>();

  /** One more than the highest number that was ever set. */
  get end(): i32 {
    return this.rows.length;
  }

  @inline
  find(id: i32): T | null {
    return u32(id) < u32(this.rows.length) ? this.rows.at(id) : null;
  }

  @inline
  get(id: i32): T {
    return this.find(id)!;
  }

  set(id: i32, row: T): void {
    if (this.find(id) === null) this.size++;
    while (this.end <= id) this.rows.push(null);
    this.rows.set(id, row);
  }

  remove(id: i32): void {
    if (this.find(id) === null) return;
    this.rows.set(id, null);
    this.size--;
  }

  values(): Array<T> {
    const values = new Array<T>(0);
    for (let id = 0; id < this.end; id++) {
      const row = this.find(id);
      if (row !== null) values.push(row);
    }
    return values;
  }
}

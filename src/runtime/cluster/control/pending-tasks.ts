import type { TaskRecord } from "../records.js";

/** The indices of a job's tasks that wait. Those that have never been placed are only counted, so width costs nothing. */
export class PendingTasks {
  /** The next is the last. */
  #requeued: number[] = [];
  /** Those that pause after a failure, by when that ends. */
  readonly #delayed = new Map<number, Set<number>>();
  #delayedCount = 0;
  #unplaced = 0;
  #next = 0;

  /** Whoever takes an index out must give it a record in `tasks`. */
  constructor(private readonly tasks: ReadonlyMap<number, TaskRecord>) {}

  get length(): number {
    return this.#requeued.length + this.#unplaced + this.#delayedCount;
  }

  get delayed(): number {
    return this.#delayedCount;
  }

  /** When the first pause ends. */
  get retryAt(): number {
    return [...this.#delayed.keys()].reduce((least, time) => Math.min(least, time), Infinity);
  }

  /** Ends the pauses that are over, and returns how many tasks `pop` can give. */
  wake(): number {
    for (const [time, indices] of this.#delayed) {
      if (time > Date.now()) continue;
      for (const index of indices) this.#requeued.push(index);
      this.#delayedCount -= indices.size;
      this.#delayed.delete(time);
    }
    return this.length - this.#delayedCount;
  }

  /** With all that wait by their records, of a job of that many. */
  fill(count: number): void {
    const pending = [...this.tasks.values()].filter(({ task }) => task.state === "TASK_PENDING");
    this.clear();
    for (const index of pending.map(({ task }) => task.index).sort((a, b) => b - a)) this.push(index);
    this.#unplaced = count - this.tasks.size;
  }

  push(index: number): void {
    const time = this.tasks.get(index)?.retryAt;
    // Even if it is past, so that the tasks of a gang wake together.
    if (time === undefined) this.#requeued.push(index);
    else {
      this.#delayed.set(time, (this.#delayed.get(time) ?? new Set<number>()).add(index));
      this.#delayedCount++;
    }
  }

  pop(): number | undefined {
    if (this.#requeued.length > 0 || this.#unplaced === 0) return this.#requeued.pop();
    while (this.tasks.has(this.#next)) this.#next++;
    this.#unplaced--;
    return this.#next++;
  }

  /** Whether it was among them. */
  delete(index: number): boolean {
    const at = this.#requeued.indexOf(index);
    if (at >= 0) this.#requeued.splice(at, 1);
    else if (this.#delayed.get(this.tasks.get(index)?.retryAt ?? NaN)?.delete(index)) this.#delayedCount--;
    else if (this.#unplaced > 0 && !this.tasks.has(index)) this.#unplaced--;
    else return false;
    return true;
  }

  clear(): void {
    this.#requeued = [];
    this.#delayed.clear();
    this.#delayedCount = 0;
    this.#unplaced = 0;
  }
}

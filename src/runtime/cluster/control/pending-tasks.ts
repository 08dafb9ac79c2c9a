import type { TaskRecord } from "../records.js";

/** The indices of a job's tasks that wait. Those that have never been placed are only counted, so width costs nothing. */
export class PendingTasks {
  /** The next is the last. */
  #requeued: number[] = [];
  #unplaced = 0;
  #next = 0;

  /** Whoever takes an index out must give it a record in `tasks`. */
  constructor(private readonly tasks: ReadonlyMap<number, TaskRecord>) {}

  get length(): number {
    return this.#requeued.length + this.#unplaced;
  }

  /** With all that wait by their records, of a job of that many. */
  fill(count: number): void {
    const pending = [...this.tasks.values()].filter(({ task }) => task.state === "TASK_PENDING");
    this.#requeued = pending.map(({ task }) => task.index).sort((a, b) => b - a);
    this.#unplaced = count - this.tasks.size;
  }

  push(index: number): void {
    this.#requeued.push(index);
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
    else if (this.#unplaced > 0 && !this.tasks.has(index)) this.#unplaced--;
    else return false;
    return true;
  }

  clear(): void {
    this.#requeued = [];
    this.#unplaced = 0;
  }
}

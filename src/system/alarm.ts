/** Node's timers fire at once if they are set for longer. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A timer for a time by `Date.now()`, however far off. It keeps the process alive only if it is told to. */
export class Alarm {
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly onTime: () => void,
    private readonly keepsAlive = false,
  ) {}

  /** Replaces any earlier setting. Infinity is never. */
  set(time: number): void {
    this.clear();
    if (time === Infinity) return;
    const wait = Math.max(0, Math.min(Math.ceil(time - Date.now()), LONGEST_TIMER_MS));
    this.#timer = setTimeout(() => (Date.now() < time ? this.set(time) : this.onTime()), wait);
    if (!this.keepsAlive) this.#timer.unref();
  }

  clear(): void {
    clearTimeout(this.#timer);
  }
}

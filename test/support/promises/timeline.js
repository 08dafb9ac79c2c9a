// Times are whole seconds.
export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A virtual clock, and what is to happen on it. */
export class Timeline {
  now = 0;
  #events = [];

  get next() {
    return this.#events[0]?.time ?? Infinity;
  }

  after(seconds, action) {
    if (seconds === Infinity) return;
    this.#events.push({ time: this.now + seconds, action });
    this.#events.sort((a, b) => a.time - b.time);
  }

  runDue() {
    while (this.next <= this.now) this.#events.shift().action();
  }
}

const MOST_TEXTS = 512;
const LONGEST_TEXT = 1024;

/** What recent texts were parsed to. Programs pass the same few over and over. */
export class RecentTexts<Value> {
  readonly #values = new Map<string, Value>();

  find(text: unknown): Value | undefined {
    return typeof text === "string" ? this.#values.get(text) : undefined;
  }

  /** Returns the value. Anything but a text could change, and is not remembered. */
  remember(text: unknown, value: Value): Value {
    if (typeof text !== "string" || text.length > LONGEST_TEXT) return value;
    if (this.#values.size === MOST_TEXTS) this.#values.clear();
    this.#values.set(text, value);
    return value;
  }
}

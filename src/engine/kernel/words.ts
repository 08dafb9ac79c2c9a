const USUAL_WORDS = 1 << 12;
/** A buffer that one large call blew up beyond this is given back afterwards. */
const KEPT_WORDS = 1 << 18;

/** Commands on their way to the kernel. */
export class WordWriter {
  length = 0;
  #words = new Float64Array(USUAL_WORDS);

  push(word: number): this {
    if (this.length === this.#words.length) this.#grow();
    this.#words[this.length++] = word;
    return this;
  }

  flag(value: boolean): this {
    return this.push(value ? 1 : 0);
  }

  list(words: readonly number[]): this {
    this.push(words.length);
    for (let i = 0; i < words.length; i++) this.push(words[i] ?? 0);
    return this;
  }

  /** Replaces a word that was pushed before its value was known. */
  set(index: number, word: number): void {
    this.#words[index] = word;
  }

  append(other: WordWriter): void {
    for (const word of other.#words.subarray(0, other.length)) this.push(word);
  }

  /** Moves all its words to `target`, and returns where they end there. */
  drainInto(target: Float64Array, at: number): number {
    const words = this.#words;
    const length = this.length;
    // For a few words, a loop costs less than making a view.
    if (length < 64) for (let i = 0; i < length; i++) target[at + i] = words[i] ?? 0;
    else target.set(words.subarray(0, length), at);
    if (words.length > KEPT_WORDS) this.#words = new Float64Array(USUAL_WORDS);
    this.length = 0;
    return at + length;
  }

  #grow(): void {
    const words = new Float64Array(this.length * 2);
    words.set(this.#words);
    this.#words = words;
  }
}

/** Results on their way back. */
export class WordReader {
  protected readonly words: Float64Array;
  position: number;

  constructor(words: Float64Array, position: number) {
    this.words = words;
    this.position = position;
  }

  next(): number {
    return this.words[this.position++] ?? NaN;
  }

  /** V8 may box a word that is whole or not, and drops optimised code when that changes for an index. */
  int(): number {
    return (this.words[this.position++] ?? 0) | 0;
  }

  skip(count: number): void {
    this.position += count | 0;
  }

  flag(): boolean {
    return this.next() !== 0;
  }

  list<T>(readItem: () => T): T[] {
    const items = new Array<T>(this.int());
    for (let i = 0; i < items.length; i++) items[i] = readItem();
    return items;
  }
}

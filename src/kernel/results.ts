import type { Resources } from "../resources/resources.js";
import { WordReader } from "./words.js";

/** The results of one batch. */
export class Results extends WordReader {
  /** The bundles that this batch has shown so far. */
  readonly shown: Resources[] = [];
  readonly #start: number;
  readonly #end: number;
  #kept: Float64Array | undefined;

  /** `words` is either the results alone, or the kernel's memory, which the next batch overwrites. */
  constructor(words: Float64Array, start: number, length: number) {
    super(words, start);
    this.#start = start;
    this.#end = start + length;
    if (length === words.length) this.#kept = words;
  }

  /** The results in words that stay as they are, for values that are decoded later. */
  get kept(): Float64Array {
    return (this.#kept ??= this.words.slice(this.#start, this.#end));
  }

  get positionInKept(): number {
    return this.position - this.#start;
  }

  /** Catches a writer and a reader that disagree about a record. */
  checkAllRead(): void {
    if (this.position !== this.#end) throw new Error(`${this.#end - this.position} words of results were left unread`);
  }
}

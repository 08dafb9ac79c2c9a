import type { Resources } from "../resources/resources.js";
import type { Note } from "./runner.js";
import { WordReader } from "./words.js";

/** Most containers have no GPUs, and an array for each would be a quarter of their memory. */
const NO_INDICES: readonly number[] = Object.freeze([]);

/** The results of one batch. They lie in memory that a later batch overwrites. */
export class Results extends WordReader {
  /** The bundles that this batch has shown so far. */
  readonly shown: Resources[] = [];
  readonly #end: number;

  constructor(
    words: Float64Array,
    start: number,
    length: number,
    readonly note?: Note,
  ) {
    super(words, start);
    this.#end = start + length;
  }

  get wordsLeft(): number {
    return this.#end - this.position;
  }

  /** A copy of the words that are left, which then count as read. */
  takeRest(): Float64Array {
    const rest = this.words.slice(this.position, this.#end);
    this.position = this.#end;
    return rest;
  }

  /** Skips the next word if it is that one. */
  skipIf(word: number): boolean {
    if (this.words[this.position] !== word) return false;
    this.position++;
    return true;
  }

  indices(): readonly number[] {
    return this.skipIf(0) ? NO_INDICES : this.list(() => this.int());
  }

  /** Catches a value in protocol/values.js whose writer and reader disagree. */
  checkAllRead(): void {
    if (this.position !== this.#end) throw new Error(`${this.#end - this.position} words of results were left unread`);
  }
}

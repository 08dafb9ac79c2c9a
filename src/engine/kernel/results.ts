import type { Resources } from "../resources/resources.js";
import { WordReader } from "./words.js";

/** The results of one batch. They lie in memory that a later batch overwrites. */
export class Results extends WordReader {
  /** The bundles that this batch has shown so far. */
  readonly shown: Resources[] = [];
  readonly #end: number;

  constructor(words: Float64Array, start: number, length: number) {
    super(words, start);
    this.#end = start + length;
  }

  get isAllRead(): boolean {
    return this.position === this.#end;
  }

  /** Catches a writer and a reader that disagree about a record. */
  checkAllRead(): void {
    if (!this.isAllRead) throw new Error(`${this.#end - this.position} words of results were left unread`);
  }
}

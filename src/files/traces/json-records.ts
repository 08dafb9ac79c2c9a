// Cuts a JSON file into its jobs as it streams, since an export of a year is too large to parse whole.
import { messageOf } from "../../system/failures.js";
import { NOT_TEXT, NOT_TEXT_PROBLEM } from "../decode.js";
import { InputError } from "../input-error.js";
import { streamText } from "../text.js";
import { JsonFields } from "./json-fields.js";

const MAX_RECORD_MIB = 32;
const MAX_DEPTH = 100;
const JOBS_KEY = /"jobs"\s*:\s*$/;
const JOBS_KEY_CHARS = 64;

/** The objects that follow each other in the file, or that are in a list there, or in an object's list `jobs`. */
export async function* readJsonRecords(file: string): AsyncGenerator<JsonFields, void> {
  const cutter = new Cutter(file);
  for await (const piece of streamText(file)) yield* cutter.cut(piece);
  cutter.end();
}

/** It only follows strings and brackets. `JSON.parse` checks each record. */
class Cutter {
  #line = 1;
  #previous = "";
  #depth = 0;
  #isInString = false;
  #isEscaped = false;
  /** The depth at which records start. It is undefined in what follows a list `jobs`. */
  #recordDepth: number | undefined = 0;
  /** The one that is open, with its text from earlier pieces. */
  #record: { line: number; text: string } | undefined;

  constructor(private readonly file: string) {}

  *cut(piece: string): Generator<JsonFields, void> {
    let from = 0;
    for (let index = 0; index < piece.length; index++) {
      const char = piece.charAt(index);
      if (char === "\r" || (char === "\n" && this.#previous !== "\r")) this.#line++;
      this.#previous = char;
      if (char === NOT_TEXT) throw this.#fault(NOT_TEXT_PROBLEM);
      if (this.#isInString) {
        this.#isInString = this.#isEscaped || char !== '"';
        this.#isEscaped = !this.#isEscaped && char === "\\";
      } else if (char === "{") {
        if (this.#depth === this.#recordDepth) [this.#record, from] = [{ line: this.#line, text: "" }, index];
        this.#descend();
      } else if (char === "[") {
        this.#openList(piece.slice(from, index));
      } else if (char === "}" || char === "]") {
        const record = this.#ascend();
        if (record) yield this.#parse(record.text + piece.slice(from, index + 1), record.line);
      } else if (this.#depth === this.#recordDepth && !/[\s,]/.test(char)) {
        throw this.#fault(`expected a job in braces, but found ${JSON.stringify(char)}`);
      } else if (char === '"') this.#isInString = true;
    }
    if (this.#record) this.#checkSize((this.#record.text += piece.slice(from)), this.#record.line);
  }

  end(): void {
    if (this.#depth > 0) throw this.#fault("the JSON is cut short, or a bracket is never closed", this.#record?.line);
  }

  #openList(before: string): void {
    const record = this.#recordDepth === 0 && this.#depth === 1 ? this.#record : undefined;
    const holdsJobs = record && JOBS_KEY.test((record.text.slice(-JOBS_KEY_CHARS) + before).slice(-JOBS_KEY_CHARS));
    this.#descend();
    if (this.#depth === 1 || holdsJobs) [this.#record, this.#recordDepth] = [undefined, this.#depth];
  }

  #descend(): void {
    if (++this.#depth > MAX_DEPTH) throw this.#fault(`the JSON is over the limit of ${MAX_DEPTH} levels`);
  }

  /** Gives the record that ends here, if one does. */
  #ascend(): { line: number; text: string } | undefined {
    if (this.#depth === 0) throw this.#fault("a bracket closes that was never opened");
    if (this.#depth-- === this.#recordDepth) this.#recordDepth = undefined;
    if (this.#depth === 0) this.#recordDepth = 0;
    if (this.#depth !== this.#recordDepth) return undefined;
    const record = this.#record;
    this.#record = undefined;
    return record;
  }

  #checkSize(text: string, line: number): void {
    if (text.length > MAX_RECORD_MIB * 2 ** 20)
      throw this.#fault(`a job is over the limit of ${MAX_RECORD_MIB} MiB`, line);
  }

  #parse(text: string, line: number): JsonFields {
    this.#checkSize(text, line);
    try {
      return new JsonFields(JSON.parse(text), { file: this.file, line });
    } catch (error) {
      throw this.#fault(`the object that starts here is not valid JSON: ${messageOf(error)}`, line);
    }
  }

  #fault(problem: string, line = this.#line): InputError {
    return new InputError({ file: this.file, line }, problem);
  }
}

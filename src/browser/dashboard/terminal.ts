// Reads output as a terminal would, as far as a log needs: colours, and lines that are redrawn.
import { printable } from "../../wording/text.js";
import { type Look, PLAIN, lookAfter } from "./terminal-look.js";

export interface Run {
  text: string;
  look: Look;
}

/* eslint-disable no-control-regex -- Control characters are what it reads. */
/** ECMA-48's control sequences, control strings and other escapes, and the single controls that it acts on. */
const ORDER = /(\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P^_X][^\x07\x1b\n]*|\x1b[ -/]*[0-~]|[\x07\x08\x0e\x0f\r\n])/;
/** The start of one, whose rest may come with the next bytes. */
const UNFINISHED = /\x1b(\[[0-?]{0,256}[ -/]{0,8}|[\]P^_X][^\x07\x1b\n]{0,4096}|[ -/]{0,8})$/;
const SETS_LOOK = /^\x1b\[([\d;:]*)m$/;
const RETURNS = /^(\r|\x1b\[[01]?G)$/;
const ERASES_REST = /^\x1b\[0?K$/;
/* eslint-enable no-control-regex */

export class Terminal {
  /** The one that has not ended yet. */
  line: Run[] = [];
  #look = PLAIN;
  #held = "";
  /** The next text replaces the line, as with a progress bar. */
  #hasReturned = false;

  /** Gives the lines that the text has ended. */
  write(more: string): Run[] {
    const text = this.#held + more;
    this.#held = UNFINISHED.exec(text)?.[0] ?? "";
    const ended: Run[] = [];
    const parts = text.slice(0, text.length - this.#held.length).split(ORDER);
    for (const [index, part] of parts.entries()) {
      if (index % 2 === 0) this.#print(part);
      else if (part !== "\n") this.#obey(part);
      else for (const run of [...this.line.splice(0), { text: "\n", look: PLAIN }]) append(ended, run);
    }
    return ended;
  }

  #print(text: string): void {
    if (text === "") return;
    if (this.#hasReturned) this.line = [];
    this.#hasReturned = false;
    append(this.line, { text: text.split("\t").map(printable).join("\t"), look: this.#look });
  }

  /** Any other order is dropped. */
  #obey(order: string): void {
    const [, parameters] = SETS_LOOK.exec(order) ?? [];
    const last = this.line.at(-1);
    if (parameters !== undefined) this.#look = lookAfter(this.#look, parameters);
    else if (RETURNS.test(order)) this.#hasReturned = true;
    else if (order === "\x1b[2K" || (this.#hasReturned && ERASES_REST.test(order))) this.line = [];
    else if (order === "\b" && last) {
      last.text = last.text.slice(0, -1);
      if (last.text === "") this.line.pop();
    }
  }
}

function append(runs: Run[], run: Run): void {
  const last = runs.at(-1);
  if (last?.look === run.look) last.text += run.text;
  else runs.push(run);
}

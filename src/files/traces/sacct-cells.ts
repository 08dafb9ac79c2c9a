// Slurm puts no quotes round a cell, so a `|` or a line break in a job's name upsets its row.
import { quote } from "../input-error.js";
import type { Realign } from "../table.js";
import { type Columns, nameOf } from "./columns.js";

const FREE_TEXT = /^(?:jobname|(?:admin|system)?comment|constraints|extra|submitline|workdir|std(?:in|out|err)|wckey)$/;

/** Call it once the reader has found its columns. The surplus goes to the free text, none of which is read. */
export function sacctRealigner(columns: Columns): Realign {
  const all = columns.header.columns;
  const texts = all.filter(({ key }) => FREE_TEXT.test(nameOf(key)));
  const [first = 0, last = 0] = [texts[0]?.index, texts.at(-1)?.index];
  const unused = new Set(columns.unused);
  const isSettled = texts.length > 0 && all.slice(first, last).every((column) => unused.has(column));
  const suspects = texts.map(({ title }) => quote(title)).join(" or ");
  return (cells) => {
    const surplus = cells.length - all.length;
    if (surplus === 0) return cells;
    if (surplus < 0) return { cause: "the row is cut short, or a job's name or comment has a line break" };
    if (isSettled) return [...cells.slice(0, first + 1), ...cells.slice(first + 1 + surplus)];
    if (texts.length > 0) return { cause: `${suspects} holds a "|"; export without those columns` };
    return cells.slice(all.length).some(Boolean) ? { cause: 'a cell holds a "|"; export without its column' } : cells;
  };
}

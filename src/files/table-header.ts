import { CsvError, parse } from "csv-parse/sync";
import { NOT_TEXT, NOT_TEXT_PROBLEM } from "./decode.js";
import { InputError, quote } from "./input-error.js";
import { LINE_BREAK } from "./text.js";

export interface Column {
  index: number;
  /** As written. */
  title: string;
  /** In lower case, with `_` between words: `Memory (GiB)` is `memory_gib`. */
  key: string;
}

export interface Header {
  line: number;
  delimiter: string;
  columns: Column[];
  isQuoted: boolean;
}

/** How a reader tells its header from titles and notes above it. */
export interface HeaderRule {
  matches(keys: readonly string[]): boolean;
  /** Ends the sentence "expected a header with …". */
  description: string;
}

const DELIMITERS = [",", ";", "\t", "|"];
export const MAX_LINES_ABOVE = 100;
export const MAX_COLUMNS = 1000;
/** The header ends within this many characters. */
export const HEADER_WINDOW_CHARS = 2 ** 16;

export function columnKey(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.join("_");
}

/** Finds the header in the start of a file. The delimiter is the one that splits it into the most columns. */
export function findHeader(file: string, start: string, rule: HeaderRule): Header {
  const lines = start.slice(0, HEADER_WINDOW_CHARS).split(LINE_BREAK, MAX_LINES_ABOVE + 2);
  for (const [index, text] of lines.slice(0, MAX_LINES_ABOVE + 1).entries()) {
    const [best] = DELIMITERS.map((delimiter) => ({ line: index + 1, delimiter, columns: split(text, delimiter) }))
      .filter(({ columns }) => rule.matches(columns.map(({ key }) => key)))
      .sort((a, b) => b.columns.length - a.columns.length);
    if (best === undefined) continue;
    const fault = (problem: string): InputError => new InputError({ file, line: best.line }, problem);
    if (text.includes(NOT_TEXT)) throw fault(NOT_TEXT_PROBLEM);
    if (best.columns.filter(({ key }) => key !== "").length > MAX_COLUMNS) {
      throw fault(`the header is over the limit of ${MAX_COLUMNS} columns`);
    }
    if (start.length >= HEADER_WINDOW_CHARS && index === lines.length - 1) {
      throw fault(`the header must end within the file's first ${HEADER_WINDOW_CHARS / 1024} KiB`);
    }
    return { ...best, isQuoted: text.includes('"') };
  }
  throw missingHeader(file, lines, rule);
}

function split(line: string, delimiter: string): Column[] {
  try {
    const [titles = []] = parse(line, { delimiter, trim: true });
    return titles.map((title, index) => ({ index, title: title.trim(), key: columnKey(title) }));
  } catch (error) {
    // A line that does not split is a title, or has another delimiter.
    if (error instanceof CsvError) return [];
    throw error;
  }
}

function missingHeader(file: string, lines: readonly string[], rule: HeaderRule): InputError {
  const index = lines.findIndex((line) => line.trim() !== "");
  const first = lines[index];
  const expected = `expected a header with ${rule.description}`;
  if (first === undefined) return new InputError({ file }, `the file is empty; ${expected}`);
  const problem = first.includes(NOT_TEXT) ? NOT_TEXT_PROBLEM : `${expected}, but found ${quote(first)}`;
  return new InputError({ file, line: index + 1 }, problem);
}

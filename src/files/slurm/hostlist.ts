import { MAX_AGENTS } from "../agent-group.js";
import { InputError, type Place, quote } from "../input-error.js";

/** As in DNS. It also bounds the memory that a short line can ask for. */
const MAX_NAME_CHARS = 253;
const RANGE = /^(\d{1,15})(?:-(\d{1,15}))?$/;
const BRACKETS = /\[([^[\]]*)\]/;

interface Range {
  first: number;
  last: number;
  width: number;
}

/** Fixed text, or the numbers between a pair of brackets. */
type Part = string | Range[];

/** Whether an id that need not be Slurm's stands for several hosts. */
export function hasHostRange(id: string): boolean {
  return /\[\d+[-,][\d\s,-]*\]/.test(id);
}

/** The names of a list such as `gpu[01-04,07],rack[1-2]n[1-8],fat1`. They are counted before any is made. */
export function expandHostlist(text: string, place: Place): string[] {
  const fault = (problem: string): InputError => new InputError(place, `${quote(text)} ${problem}`);
  // Slurm would split there, but in a spreadsheet it is more likely a remark: `gpu01 (old)`.
  if (/[^,\s]\s+[^,\s]/.test(text)) throw fault("has a space; put commas between names, and nothing else");
  const patterns = patternsOf(text, fault);
  const count = sum(patterns.map((parts) => parts.reduce((product, part) => product * sizeOf(part), 1)));
  if (count > MAX_AGENTS) throw fault(`is over the limit of ${MAX_AGENTS} agents`);
  if (patterns.some((parts) => sum(parts.map(longestOf)) > MAX_NAME_CHARS)) {
    throw fault(`has a name over the limit of ${MAX_NAME_CHARS} characters`);
  }
  return patterns.flatMap((parts) =>
    parts.map(textsOf).reduce((starts, ends) => starts.flatMap((start) => ends.map((end) => start + end))),
  );
}

function patternsOf(text: string, fault: (problem: string) => InputError): Part[][] {
  const patterns: Part[][] = [[]];
  for (const [index, piece] of text.split(BRACKETS).entries()) {
    if (index % 2 === 1) {
      patterns.at(-1)?.push(piece.split(",").map((range) => readRange(range.trim(), fault)));
      continue;
    }
    if (/[[\]]/.test(piece)) throw fault("has a bracket without its pair; it may be cut short, or need quotes");
    for (const [position, name] of piece.split(/[,\s]+/).entries()) {
      if (position > 0) patterns.push([]);
      if (name !== "") patterns.at(-1)?.push(name);
    }
  }
  return patterns.filter((parts) => parts.length > 0);
}

function readRange(text: string, fault: (problem: string) => InputError): Range {
  const [, first, last = first] = RANGE.exec(text) ?? [];
  if (first === undefined || Number(last) < Number(first)) {
    throw fault(`has ${quote(text)} where a number or a rising range, such as 01-04, is due`);
  }
  return { first: Number(first), last: Number(last), width: first.length };
}

function sizeOf(part: Part): number {
  return typeof part === "string" ? 1 : sum(part.map(({ first, last }) => last - first + 1));
}

function longestOf(part: Part): number {
  if (typeof part === "string") return part.length;
  return part.reduce((longest, { last, width }) => Math.max(longest, width, String(last).length), 0);
}

function textsOf(part: Part): string[] {
  if (typeof part === "string") return [part];
  return part.flatMap(({ first, last, width }) =>
    Array.from({ length: last - first + 1 }, (_, index) => String(first + index).padStart(width, "0")),
  );
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

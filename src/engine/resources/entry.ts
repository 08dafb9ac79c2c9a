import { checkLength, firstRepeated, show } from "../checks.js";
import { UNIT, checkExact } from "./amount.js";
import { type Kind, invalidResources } from "./kind.js";
import { type Range, countMembers, mergeRanges, subtractRanges } from "./ranges.js";

export interface Entry {
  readonly kind: Kind;
  /** In thousandths: the size of one copy, or the number of members. */
  readonly amount: number;
  /** Above 1 only for an indivisible entry that is there several times. */
  readonly copies: number;
  readonly ranges: readonly Range[];
  /** Sorted. */
  readonly items: readonly string[];
}

const NONE: readonly never[] = [];

export function scalarEntry(kind: Kind, amount: number, copies = 1): Entry {
  return { kind, amount, copies, ranges: NONE, items: NONE };
}

/** The ranges must be merged ones. */
export function rangesEntry(kind: Kind, ranges: readonly Range[]): Entry {
  return { kind, amount: countMembers(ranges) * UNIT, copies: 1, ranges, items: NONE };
}

export function setEntry(kind: Kind, items: readonly string[]): Entry {
  return { kind, amount: items.length * UNIT, copies: 1, ranges: NONE, items: items.toSorted() };
}

export function checkedRangesEntry(kind: Kind, ranges: readonly Range[]): Entry {
  for (const [begin, end] of ranges) {
    const isWhole = Number.isSafeInteger(begin) && Number.isSafeInteger(end) && begin >= 0;
    if (isWhole && begin <= end) continue;
    const flaw = isWhole ? "runs backwards" : `must have whole numbers from 0 to ${Number.MAX_SAFE_INTEGER}`;
    invalidResources(`the range ${begin}-${end} of ${kind.name} ${flaw}`, { figures: { begin, end } });
  }
  return rangesEntry(kind, mergeRanges(ranges));
}

export function checkedSetEntry(kind: Kind, items: readonly string[]): Entry {
  for (const item of items) checkLength("a set's item", item);
  const repeated = firstRepeated(items);
  if (repeated !== undefined) invalidResources(`the set ${kind.name} has ${show(repeated)} twice`);
  return setEntry(kind, items);
}

export function isEmptyEntry(entry: Entry): boolean {
  return entry.amount === 0 || entry.copies <= 0;
}

/** A shared volume counts once, however many copies there are. */
export function quantityOf({ kind, amount, copies }: Pick<Entry, "kind" | "amount" | "copies">): number {
  return kind.shared ? amount : amount * copies;
}

/** Zero for entries that combine: one identity and, if they are indivisible, one size. */
export function compareEntries(a: Entry, b: Entry): number {
  if (a.kind.identity !== b.kind.identity) return a.kind.identity < b.kind.identity ? -1 : 1;
  return a.kind.divisible ? 0 : a.amount - b.amount;
}

/** The sum of entries that all combine with the first. */
export function sumEntries(first: Entry, all: readonly Entry[]): Entry {
  const { kind } = first;
  if (kind.type === "RANGES") return rangesEntry(kind, mergeRanges(all.flatMap((entry) => entry.ranges)));
  if (kind.type === "SET") return setEntry(kind, [...new Set(all.flatMap((entry) => entry.items))]);
  const sum = (field: "amount" | "copies"): number => all.reduce((total, entry) => total + entry[field], 0);
  const total = kind.divisible ? scalarEntry(kind, sum("amount")) : scalarEntry(kind, first.amount, sum("copies"));
  checkExact(kind.name, quantityOf(total));
  return total;
}

export function subtractEntry(from: Entry, part: Entry): Entry {
  const { kind } = from;
  if (kind.type === "RANGES") return rangesEntry(kind, subtractRanges(from.ranges, part.ranges));
  if (kind.type === "SET") {
    const gone = new Set(part.items);
    const left = from.items.filter((item) => !gone.has(item));
    return setEntry(kind, left);
  }
  if (kind.divisible) return scalarEntry(kind, Math.max(0, from.amount - part.amount));
  return scalarEntry(kind, from.amount, from.copies - part.copies);
}

/** As much of a scalar entry as fits in `room`. */
export function shrinkEntry(entry: Entry, room: number): Entry {
  const { kind, amount } = entry;
  if (quantityOf(entry) <= room) return entry;
  return kind.divisible ? scalarEntry(kind, room) : scalarEntry(kind, amount, Math.floor(room / amount));
}

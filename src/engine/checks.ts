import { type ErrorCode, type ErrorDetails, FairlotError, within } from "./errors.js";
import { inspectOnOneLine } from "./platform.js";

const SHOWN_LENGTH = 200;
/** V8 hashes a text of more than 16,383 characters by its length alone, which would make every Map of names slow. */
const LONGEST_NAME = 10_000;
/** Below the 2^24 that a Set can hold. */
const LONGEST_LIST = 10_000_000;

/** A user's value for a message: on one line, with control characters escaped, and cut short if it is long. */
export function show(value: unknown): string {
  if (typeof value !== "string") return shorten(inspectOnOneLine(value));
  return JSON.stringify(shorten(value)).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

export function shorten(text: string): string {
  return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text;
}

/** The code is INVALID_ARGUMENT unless the details have another. A refused number joins the figures as `value`. */
export function mismatch(
  what: string,
  expected: string,
  value: unknown,
  { code = "INVALID_ARGUMENT", path, figures }: ErrorDetails & { code?: ErrorCode } = {},
): never {
  const details = { path, figures: typeof value === "number" ? { ...figures, value } : figures };
  throw new FairlotError(code, `${what} must be ${expected}, not ${show(value)}`, details);
}

function outOfRange(what: string, kind: string, value: unknown, least: number, most: number): never {
  return most === Infinity
    ? mismatch(what, `${kind} of ${least} or more`, value, { figures: { least } })
    : mismatch(what, `${kind} from ${least} to ${most}`, value, { figures: { least, most } });
}

export function limitExceeded(message: string, figures: { limit: number; count?: number; value?: number }): never {
  throw new FairlotError("LIMIT_EXCEEDED", message, { figures });
}

export function overLimit(what: string, count: number, unit: string, limit: number): never {
  return limitExceeded(`${what} has ${count} ${unit}, and can have ${limit} at most`, { count, limit });
}

export function checkLength(what: string, text: string, longest = LONGEST_NAME): string {
  return text.length <= longest ? text : overLimit(`${what}, ${show(text)},`, text.length, "characters", longest);
}

/** Whether the value keeps its data in properties. A Map, say, would be read as empty. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  return value.constructor === Object || Object.prototype.toString.call(value) === "[object Object]";
}

export function checkRecord(what: string, value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : mismatch(what, "an object", value);
}

/** Refuses any other key, so that a misspelt one is never ignored. Returns a bit for each that is there, by its index. */
export function checkKeys(what: string, record: object, fields: readonly string[]): number {
  let bits = 0;
  for (const key in record) {
    // Unlike `indexOf`, this is inlined, which shows in the calls that are made by the million.
    let index = 0;
    while (index < fields.length && fields[index] !== key) index++;
    if (index === fields.length) {
      const message = `${what} has no field ${show(key)}; its fields are ${fields.join(", ")}`;
      throw new FairlotError("INVALID_ARGUMENT", message, { path: [key] });
    }
    bits |= 1 << index;
  }
  return bits;
}

/** An object with no other fields than these. */
export function checkFields<Field extends string>(
  what: string,
  value: unknown,
  fields: readonly Field[],
): Partial<Record<Field, unknown>> {
  checkKeys(what, checkRecord(what, value), fields);
  return value as Partial<Record<Field, unknown>>;
}

export function checkArray(what: string, value: unknown): readonly unknown[] {
  if (!Array.isArray(value)) mismatch(what, "an array", value);
  return value.length <= LONGEST_LIST ? value : overLimit(what, value.length, "items", LONGEST_LIST);
}

/** Checks each element, holes included, and returns a copy that the caller cannot change. */
export function checkList<T>(what: string, value: unknown, check: (item: unknown) => T): T[] {
  const items = checkArray(what, value);
  const checked = new Array<T>(items.length);
  let index = 0;
  try {
    for (; index < checked.length; index++) checked[index] = check(items[index]);
  } catch (error) {
    throw within(index, error);
  }
  return checked;
}

export function checkString(what: string, value: unknown): string {
  return typeof value === "string" ? value : mismatch(what, "a string", value);
}

export function checkId(what: string, value: unknown): string {
  if (typeof value !== "string" || value === "") mismatch(what, "a non-empty string", value);
  return checkLength(what, value);
}

/** The same as an id, but it may be empty. */
export function checkWord(what: string, value: unknown): string {
  return checkLength(what, checkString(what, value));
}

export function checkBoolean(what: string, value: unknown): boolean {
  return typeof value === "boolean" ? value : mismatch(what, "true or false", value);
}

export function checkFunction(what: string, value: unknown): (...parameters: unknown[]) => unknown {
  return typeof value === "function" ? (value as () => unknown) : mismatch(what, "a function", value);
}

export function checkFinite(what: string, value: unknown): number {
  return Number.isFinite(value) ? (value as number) : mismatch(what, "a finite number", value);
}

export function checkPositive(what: string, value: unknown): number {
  return Number.isFinite(value) && (value as number) > 0
    ? (value as number)
    : mismatch(what, "a finite number above 0", value);
}

export function checkInteger(what: string, value: unknown): number {
  return Number.isSafeInteger(value) ? (value as number) : mismatch(what, "a whole number", value);
}

/** Both bounds are allowed, so Infinity is only if it is the upper one. */
export function checkBetween(what: string, value: unknown, least: number, most: number): number {
  if (typeof value === "number" && value >= least && value <= most) return value;
  return outOfRange(what, "a number", value, least, most);
}

export function checkWholeBetween(what: string, value: unknown, least: number, most: number): number {
  if (typeof value === "number" && value >= least && value <= most && Math.floor(value) === value) return value;
  return outOfRange(what, "a whole number", value, least, most);
}

export function checkChoice<Choice extends string>(what: string, value: unknown, choices: readonly Choice[]): Choice {
  if ((choices as readonly unknown[]).includes(value)) return value as Choice;
  return mismatch(what, `one of ${choices.join(", ")}`, value);
}

/** Orders strings by code unit, whatever the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function firstRepeated<T>(items: readonly T[]): T | undefined {
  if (items.length < 2) return undefined;
  const seen = new Set<T>();
  return items.find((item) => seen.size === seen.add(item).size);
}

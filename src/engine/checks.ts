import { type ErrorCode, FairlotError } from "./errors.js";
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

export function mismatch(what: string, expected: string, value: unknown, code: ErrorCode = "INVALID_ARGUMENT"): never {
  throw new FairlotError(code, `${what} must be ${expected}, not ${show(value)}`);
}

export function overLimit(what: string, count: number, unit: string, limit: number): never {
  throw new FairlotError("LIMIT_EXCEEDED", `${what} has ${count} ${unit}, and can have ${limit} at most`);
}

export function checkLength(what: string, text: string, longest = LONGEST_NAME): string {
  return text.length <= longest ? text : overLimit(`${what}, ${show(text)},`, text.length, "characters", longest);
}

/** Whether the value keeps its data in properties. A Map, say, would be read as empty. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  return value.constructor === Object || Object.prototype.toString.call(value) === "[object Object]";
}

export function checkRecord(what: string, value: unknown, code?: ErrorCode): Record<string, unknown> {
  return isRecord(value) ? value : mismatch(what, "an object", value, code);
}

/** Unlike `includes`, this is inlined, which shows in the calls that are made by the million. */
function isAmong(key: string, fields: readonly string[]): boolean {
  for (let i = 0; i < fields.length; i++) if (fields[i] === key) return true;
  return false;
}

/** An object with no other fields than these, so that a misspelt one is never ignored. */
export function checkFields<Field extends string>(
  what: string,
  value: unknown,
  fields: readonly Field[],
  code: ErrorCode = "INVALID_ARGUMENT",
): Partial<Record<Field, unknown>> {
  const record = checkRecord(what, value, code);
  for (const key in record) {
    if (!isAmong(key, fields)) {
      throw new FairlotError(code, `${what} has no field ${show(key)}; its fields are ${fields.join(", ")}`);
    }
  }
  return record as Partial<Record<Field, unknown>>;
}

function checkArray(what: string, value: unknown, code?: ErrorCode): readonly unknown[] {
  return Array.isArray(value) ? value : mismatch(what, "an array", value, code);
}

/** Checks each element, holes included, and returns a copy that the caller cannot change. */
export function checkList<T>(what: string, value: unknown, check: (item: unknown) => T, code?: ErrorCode): T[] {
  const items = checkArray(what, value, code);
  if (items.length > LONGEST_LIST) overLimit(what, items.length, "items", LONGEST_LIST);
  const checked = new Array<T>(items.length);
  for (let i = 0; i < checked.length; i++) checked[i] = check(items[i]);
  return checked;
}

export function checkString(what: string, value: unknown, code?: ErrorCode): string {
  return typeof value === "string" ? value : mismatch(what, "a string", value, code);
}

export function checkId(what: string, value: unknown, code?: ErrorCode): string {
  if (typeof value !== "string" || value === "") mismatch(what, "a non-empty string", value, code);
  return checkLength(what, value);
}

/** The same as an id, but it may be empty. */
export function checkWord(what: string, value: unknown, code?: ErrorCode): string {
  return checkLength(what, checkString(what, value, code));
}

export function checkBoolean(what: string, value: unknown): boolean {
  return typeof value === "boolean" ? value : mismatch(what, "true or false", value);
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
  return mismatch(
    what,
    most === Infinity ? `a number of ${least} or more` : `a number from ${least} to ${most}`,
    value,
  );
}

export function checkWholeBetween(what: string, value: unknown, least: number, most: number): number {
  if (typeof value === "number" && value >= least && value <= most && Math.floor(value) === value) return value;
  return mismatch(
    what,
    `a whole number ${most === Infinity ? `of ${least} or more` : `from ${least} to ${most}`}`,
    value,
  );
}

export function checkChoice<Choice extends string>(
  what: string,
  value: unknown,
  choices: readonly Choice[],
  code?: ErrorCode,
): Choice {
  if ((choices as readonly unknown[]).includes(value)) return value as Choice;
  return mismatch(what, `one of ${choices.join(", ")}`, value, code);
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

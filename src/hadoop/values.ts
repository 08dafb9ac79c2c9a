import { mismatch, show } from "../engine/checks.js";
import type { Properties } from "./properties.js";
import { named } from "./report.js";

/** Java's forms, which may end in `f` or `d`. */
const DECIMAL = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)[fd]?$/i;
const HEXADECIMAL = /^0x[\da-f]+$/i;

export interface Range {
  min?: number;
  max?: number;
  whole?: boolean;
  /** What -1 stands for, if it is allowed although it is below `min`. */
  minusOne?: string;
}

export const WHOLE: Range = { whole: true };
export const COUNT: Range = { whole: true, min: 0 };

export function badValue(key: string, expected: string, text: string): never {
  return mismatch(named(key), expected, text, { code: "INVALID_CONFIGURATION", path: [key] });
}

/** Drops the noise of binary arithmetic, so that 0.07 × 100 is 7. */
export function tidy(value: number): number {
  return Number(value.toPrecision(12));
}

/** NaN if it is not a number. */
export function toNumber(text: string): number {
  const trimmed = text.trim();
  // Adding 0 turns -0 into 0.
  return Number(HEXADECIMAL.test(trimmed) ? trimmed : DECIMAL.exec(trimmed)?.[1]) + 0;
}

function parseNumber(key: string, text: string, { min, max, whole, minusOne }: Range): number {
  const value = toNumber(text);
  const isInRange = value >= (min ?? -Number.MAX_SAFE_INTEGER) && value <= (max ?? Number.MAX_SAFE_INTEGER);
  if ((isInRange && (!whole || Number.isInteger(value))) || (value === -1 && minusOne)) return value;
  const bounds = min === undefined ? "" : max === undefined ? ` of ${min} or more` : ` from ${min} to ${max}`;
  return badValue(key, `a ${whole ? "whole " : ""}number${bounds}${minusOne ? `, or -1 for ${minusOne}` : ""}`, text);
}

export function readNumber(properties: Properties, key: string, range: Range): number | undefined {
  const text = properties.get(key);
  return text === undefined ? undefined : parseNumber(key, text, range);
}

/** For the keys where Hadoop starts with a value that is too low, and acts as if it were `least`. */
export function atLeast(properties: Properties, key: string, value: number, least: number): number {
  if (value < least) properties.report.adjusted(key, `${value} counts as ${least}, the least that it can be`);
  return Math.max(value, least);
}

/** Hadoop takes the default for anything else than true or false. */
export function readBoolean(properties: Properties, key: string): boolean | undefined {
  const text = properties.get(key);
  const word = text?.trim().toLowerCase();
  if (word === "true" || word === "false") return word === "true";
  if (text !== undefined) properties.report.ignored(key, `${show(text)} is neither true nor false`);
  return undefined;
}

export function splitList(text: string): string[] {
  const items = text.split(",").map((item) => item.trim());
  return items.filter((item) => item !== "");
}

export function readList(properties: Properties, key: string): string[] | undefined {
  const text = properties.get(key);
  return text === undefined ? undefined : splitList(text);
}

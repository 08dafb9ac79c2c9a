import { limitExceeded, shorten, show } from "../checks.js";
import type { Figures } from "../errors.js";
import { invalidResources } from "./kind.js";

/** Amounts are whole thousandths of a unit, so that sums are exact. */
export const UNIT = 1000;
export const MAX_UNITS = Math.floor(Number.MAX_SAFE_INTEGER / UNIT);

const NUMBER_AND_SUFFIX = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)\s*([a-z]*)$/i;
const SIZE_SUFFIX = /^(?:b|([kmgtp])(?:b|ib?)?)$/;

export function checkExact(name: string, amount: number): number {
  if (amount <= Number.MAX_SAFE_INTEGER) return amount;
  const value = amount / UNIT;
  return limitExceeded(`${name}:${value} is more than the largest amount, ${MAX_UNITS}`, { value, limit: MAX_UNITS });
}

export function toAmount(name: string, value: unknown, written = value): number {
  if (typeof value !== "number" || !Number.isFinite(value) || value < 0) {
    const figures: Figures = typeof value === "number" ? { least: 0, value } : { least: 0 };
    invalidResources(`${name} must be a finite number of 0 or more, not ${show(written)}`, { figures });
  }
  const amount = Math.abs(Math.round(value * UNIT));
  if (amount === 0 && value > 0) {
    const message = `${name}:${shorten(String(written))} rounds to nothing; the least amount is 0.001`;
    invalidResources(message, { figures: { least: 1 / UNIT, value } });
  }
  return checkExact(name, amount);
}

/** An amount as numbers of units that read back as its exact sum. Above 2^42 units, one float may be too coarse. */
export function toExactUnits(amount: number): number[] {
  const fraction = amount % UNIT;
  return Math.round((amount / UNIT) * UNIT) === amount
    ? [amount / UNIT]
    : [(amount - fraction) / UNIT, fraction / UNIT];
}

function mebibytesIn(name: string, suffix: string): number | undefined {
  const match = name === "mem" || name === "disk" ? SIZE_SUFFIX.exec(suffix.toLowerCase()) : null;
  return match ? 1024 ** (" kmgtp".indexOf(match[1] ?? " ") - 2) : undefined;
}

/** Reads `4` or `0.5`, and for mem and disk a size such as `4GiB`. */
export function parseAmount(name: string, text: string): number {
  const [, digits, suffix = ""] = NUMBER_AND_SUFFIX.exec(text) ?? [];
  const factor = suffix === "" ? 1 : mebibytesIn(name, suffix);
  if (digits === undefined || factor === undefined) {
    const forms = "a number, ranges like [1-9] or a set like {a,b} (mem and disk also take sizes like 4GiB)";
    invalidResources(`${name} must be ${forms}, not ${show(text)}`);
  }
  return toAmount(name, Number(digits) * factor, text);
}

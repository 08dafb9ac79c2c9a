import { quote } from "./input-error.js";

export type NumberReading = { value: number } | { problem: string };

const PLAIN = /^[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?$/i;
/** One mark before exactly three digits is a fraction in some countries and thousands in others. */
const TWO_READINGS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
/** Groups of three with one separator, then perhaps a fraction after a different mark. */
const GROUPED = /^([+-]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;

/**
 * Reads a number as spreadsheets write it: `1234.5`, `1234,5`, `1,234.5`, `1.234,5`, `1 234`, `1.2E+3`.
 * `pointIsDecimal` settles `1.234`; nothing settles `1,234`.
 */
export function readNumber(text: string, pointIsDecimal: boolean): NumberReading {
  if (TWO_READINGS.test(text) && !(pointIsDecimal && text.includes("."))) {
    const thousands = text.replace(/[.,]/, "");
    const fraction = `${text.replace(",", ".")}0`;
    return { problem: `${quote(text)} is ambiguous; write ${thousands} for thousands or ${fraction} for a fraction` };
  }
  const value = PLAIN.test(text) ? Number(text.replace(",", ".")) : readGrouped(text);
  return Number.isFinite(value) ? { value } : { problem: `${quote(text)} is not a number` };
}

export function looksLikeNumber(text: string): boolean {
  return PLAIN.test(text) || GROUPED.test(text);
}

function readGrouped(text: string): number {
  const [, whole, , fraction = "0"] = GROUPED.exec(text) ?? [];
  return whole === undefined ? NaN : Number(`${whole.replace(/[^\d-]/g, "")}.${fraction}`);
}

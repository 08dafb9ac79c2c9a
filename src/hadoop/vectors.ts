import { show } from "../engine/checks.js";
import { MAX_UNITS } from "../engine/resources/amount.js";
import { invalidKey } from "./report.js";
import { badValue, splitList, toNumber } from "./values.js";

const NATIVE_NAMES = new Map([
  ["memory", "mem"],
  ["memory-mb", "mem"],
  ["vcores", "cpus"],
  ["yarn.io/gpu", "gpus"],
  ["gpu", "gpus"],
]);
const PAIR = /^([a-z\d][\w./-]*)\s*=\s*([\d.]+)\s*([a-z%]*)$/i;
const UNITS = new Map([
  ...["k", "M", "G", "T", "P"].map((unit, index) => [unit, 1000 ** (index + 1)] as const),
  ...["Ki", "Mi", "Gi", "Ti", "Pi"].map((unit, index) => [unit, 1024 ** (index + 1)] as const),
]);

/** In a `maximum-allocation`, unlike a `capacity`, Hadoop takes these for powers of two. */
export const ALLOCATION_UNITS = new Map([
  ...UNITS,
  ...["M", "m"].map((unit) => [unit, 2 ** 20] as const),
  ...["G", "g"].map((unit) => [unit, 2 ** 30] as const),
]);

/** Every leaf below may get a copy. */
const MAX_NAMES = 256;

export const MAX_WEIGHT = 10000;

/** By native name: an amount, or a share such as `"50%"` or `"2w"`. */
export type Vector = ReadonlyMap<string, number | string>;

function parseEntry(name: string, value: number, unit: string, units: typeof UNITS): number | string | undefined {
  if (unit === "%") return value <= 100 ? `${value}%` : undefined;
  if (unit === "w") return value <= MAX_WEIGHT ? `${value}w` : undefined;
  const factor = unit === "" ? 1 : (units.get(unit) ?? NaN) / (name === "mem" ? 2 ** 20 : 1);
  const amount = Math.floor(value * factor);
  return amount <= MAX_UNITS ? amount : undefined;
}

/** Reads `[memory=4Gi,vcores=2]`, with or without the brackets. */
export function parseVector(key: string, text: string, units = UNITS): Vector {
  const vector = new Map<string, number | string>();
  const trimmed = text.trim();
  for (const pair of splitList(trimmed.startsWith("[") && trimmed.endsWith("]") ? trimmed.slice(1, -1) : trimmed)) {
    const [, written = "", digits = "", unit = ""] = PAIR.exec(pair) ?? [];
    const name = NATIVE_NAMES.get(written) ?? written;
    const entry = parseEntry(name, toNumber(digits), unit, units);
    if (entry === undefined) {
      const forms = `an amount like memory=4096 or memory=4Gi, a percentage up to 100% or a weight up to ${MAX_WEIGHT}w`;
      invalidKey(key, `has ${show(pair)}, but each resource needs ${forms}, as in [memory=4096,vcores=4]`);
    }
    if (vector.has(name)) invalidKey(key, `gives ${show(written)} twice; remove one`);
    if (vector.size === MAX_NAMES) invalidKey(key, `is over the limit of ${MAX_NAMES} resources`);
    vector.set(name, entry);
  }
  return vector.size > 0 ? vector : badValue(key, "resources like [memory=4096,vcores=4]", text);
}

export function isAbsolute(vector: Vector): vector is ReadonlyMap<string, number> {
  return [...vector.values()].every((entry) => typeof entry === "number");
}

/** For messages, which speak the file's language. */
export function hadoopName(name: string): string {
  return [...NATIVE_NAMES].find(([, native]) => native === name)?.[0] ?? name;
}

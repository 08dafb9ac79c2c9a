import type { QueueSize } from "../engine/scheduler/option-types.js";
import { sizeKey } from "./keys.js";
import type { Properties } from "./properties.js";
import { badValue, toNumber } from "./values.js";
import { MAX_WEIGHT, type Vector, isAbsolute, parseVector } from "./vectors.js";

export type Capacity =
  | { mode: "percent" | "weight"; value: number }
  | { mode: "absolute"; value: ReadonlyMap<string, number> }
  | { mode: "mixed"; value: Vector };

/** One queue's size under one label. */
export interface Size {
  path: string;
  label: string;
  /** That of its capacity. */
  key: string;
  capacity: Capacity;
  maximum: number | Vector;
}

function readCapacity(properties: Properties, key: string): Capacity {
  const text = properties.get(key)?.trim() ?? "0";
  if (text.startsWith("[")) {
    const value = parseVector(key, text);
    return isAbsolute(value) ? { mode: "absolute", value } : { mode: "mixed", value };
  }
  const isWeight = text.endsWith("w");
  const value = toNumber(isWeight ? text.slice(0, -1) : text);
  if (value >= 0 && value <= (isWeight ? MAX_WEIGHT : 100)) return { mode: isWeight ? "weight" : "percent", value };
  const forms = `a percentage from 0 to 100, a weight from 0w to ${MAX_WEIGHT}w or resources like [memory=4096,vcores=4]`;
  return badValue(key, forms, text);
}

function readMaximum(properties: Properties, key: string): number | Vector {
  const text = properties.get(key)?.trim() ?? "100";
  if (text.startsWith("[")) {
    const vector = parseVector(key, text);
    const entries = [...vector.values()];
    // Hadoop cannot tell a vector of zeros from none.
    if (entries.every((entry) => entry === 0)) return 100;
    if (!entries.some((entry) => String(entry).endsWith("w"))) return vector;
  }
  const value = toNumber(text);
  if (value === -1) return 100;
  if (value >= 0 && value <= 100) return value;
  return badValue(key, "a percentage from 0 to 100, -1 for 100, or resources like [memory=4096,vcores=50%]", text);
}

export function readSize(properties: Properties, path: string, label: string): Size {
  const key = sizeKey(path, label, "capacity");
  const maximum = readMaximum(properties, sizeKey(path, label, "maximum-capacity"));
  return { path, label, key, capacity: readCapacity(properties, key), maximum };
}

/** A capacity of 0, which is also the default, goes with siblings of any mode. */
export function isZero({ capacity }: Size): boolean {
  return capacity.mode === "percent" && capacity.value === 0;
}

export function totalPercent(sizes: readonly Size[]): number {
  return sizes.reduce((sum, { capacity }) => sum + (capacity.mode === "percent" ? capacity.value : 0), 0);
}

/** The plain forms where the scheduler's rules for siblings allow them, and otherwise objects, which are exempt. */
export function toNativeSizes(siblings: readonly Size[]): QueueSize[] {
  const modes = new Set(siblings.filter((size) => !isZero(size)).map((size) => size.capacity.mode));
  const only = modes.size === 1 ? [...modes][0] : undefined;
  // Just inside the tolerance of 0.05, so that the order of the scheduler's additions cannot matter.
  const isPlain = modes.size === 0 || (only === "percent" && Math.abs(totalPercent(siblings) - 100) < 0.0499);
  return siblings.map(({ capacity: { mode, value }, maximum: written }) => {
    const maximum = typeof written === "number" ? written : Object.fromEntries(written);
    if (typeof value !== "number") return { capacity: Object.fromEntries(value), maximum };
    if (only === "weight") return { weight: value, maximum };
    return { capacity: isPlain ? value : { "*": `${value}${mode === "weight" ? "w" : "%"}` }, maximum };
  });
}

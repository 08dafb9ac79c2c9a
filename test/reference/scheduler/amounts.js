// Amounts are plain objects from a name to thousandths. These functions never change their arguments.

export const UNIT = 1000;
/** The names that placement and holds look at, in the order in which their scores are summed. */
export const COMMON = ["cpus", "mem", "disk", "gpus"];

const MEBIBYTES = { "": 1, MiB: 1, GiB: 1024, TiB: 1024 ** 2 };
/** Keeps a float's error from crossing a step. */
const SLACK = 1e-6;

export const get = (amounts, name) => amounts[name] ?? 0;

export function byName(names, amountOf) {
  const result = {};
  for (const name of names) result[name] = amountOf(name);
  return result;
}

export function sum(list) {
  const result = {};
  for (const amounts of list) for (const name in amounts) result[name] = get(result, name) + amounts[name];
  return result;
}

export const plus = (a, b) => sum([a, b]);

/** It stops at zero. */
export const minus = (a, b) => byName(Object.keys(a), (name) => Math.max(0, a[name] - get(b, name)));

export const times = (amounts, factor) => byName(Object.keys(amounts), (name) => amounts[name] * factor);

export const namesIn = (amounts) => Object.keys(amounts).filter((name) => amounts[name] > 0);

export const roundUp = (amount, step) => Math.abs(Math.ceil((amount - SLACK) / step) * step);

export const roundDown = (amount, step) => Math.floor((amount + SLACK) / step) * step;

export const isAbove = (amount, bound) => amount > bound + SLACK;

export function parseAmount(value) {
  if (typeof value === "number") return Math.round(value * UNIT);
  const [, digits, unit] = /^\s*([\d.]+)\s*(\w*)\s*$/.exec(value);
  return Math.round(Number(digits) * MEBIBYTES[unit] * UNIT);
}

/** The pairs of `{ cpus: 1 }` or of `"cpus:1;mem:2GiB"`. */
export const pairsOf = (input) =>
  typeof input === "string" ? input.split(";").map((pair) => pair.trim().split(":")) : Object.entries(input);

export const parseAmounts = (input = {}) =>
  Object.fromEntries(pairsOf(input).map(([name, value]) => [name, parseAmount(value)]));

/** Only shares of a GPU are finer than thousandths. A half goes to the even one. */
const nearest = (amount) => (amount % 1 === 0.5 ? 2 * Math.round(amount / 2) : Math.round(amount));

export function inUnits(amounts) {
  const rounded = byName(Object.keys(amounts), (name) => nearest(amounts[name]));
  return byName(namesIn(rounded), (name) => rounded[name] / UNIT);
}

export const without = (list, item) => list.filter((each) => each !== item);

/** Each key is a list of numbers, and the lowest goes first. Equals keep their order. */
export function sortedBy(items, keyOf) {
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  return keyed.sort((a, b) => compareLists(a.key, b.key)).map(({ item }) => item);
}

export function compareLists(a, b) {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return a[i] < b[i] ? -1 : 1;
  return 0;
}

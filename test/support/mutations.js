// Small random changes to sound input, which reach deeper into a parser than random input does.
import { FairlotError } from "fairlot";

const FRAGMENTS = [
  ...`:;,.-+()[]{}/\\*"'<>&=%$|?^_ \t\r\n\0\x7f\u00a0\u2028\ufeff\ud800é😀`,
  ...["", "0", "-0", "9", "1e999", "1e-999", "0.0005", "9007199254740", "9007199254740993", "0x1f", "NaN", "Infinity"],
  ...[
    "__proto__",
    "constructor",
    "cpus",
    "gpus",
    "disk",
    "root",
    "GiB",
    "w",
    "..",
    "${",
    "${a}",
    "<!--",
    "]]>",
    "&#0;",
  ],
  ...["{1000}", "(?P<a>", "\\p{", "[[:", "x".repeat(9990)],
];
const NUMBERS = [0, -0, -1, 1, 2, 3, 0.5, 0.0004, 100, 4097, 2 ** 31, 2 ** 32 + 1, 2 ** 53 - 1, 2 ** 53, 1e308, -1e308];
const ODDITIES = [undefined, null, true, false, NaN, Infinity, 1n, Symbol("odd"), () => 1, new Map([[1, 2]]), ""];

export function mutateText(dice, text) {
  const at = dice.between(0, text.length);
  const end = Math.min(text.length, at + dice.pick([0, 0, 1, 1, 3, 12]));
  const from = dice.between(0, text.length);
  const piece = dice.chance(0.8) ? dice.pick(FRAGMENTS) : text.slice(from, from + dice.between(1, 40));
  return text.slice(0, at) + piece + (dice.chance(0.05) ? "" : text.slice(end));
}

const isNested = (value) => Array.isArray(value) || value?.constructor === Object;

/** Each place in the value, as `{ path, value }`. */
function placesIn(value, path = [], places = []) {
  if (path.length > 0) places.push({ path, value });
  if (isNested(value)) for (const [key, item] of Object.entries(value)) placesIn(item, [...path, key], places);
  return places;
}

function changed(dice, value, likeIt) {
  if (dice.chance(0.12))
    return dice.pick([...ODDITIES, ...NUMBERS, [], {}, [value], { [dice.pick(FRAGMENTS)]: value }]);
  if (dice.chance(0.35)) return dice.pick(likeIt);
  if (typeof value === "string") return mutateText(dice, value);
  if (typeof value === "number") return dice.chance(0.5) ? dice.pick(NUMBERS) : value + dice.pick([-1, 1]);
  if (!isNested(value)) return !value;
  const pairs = Object.entries(value);
  const chosen = dice.pick(pairs);
  if (chosen === undefined || dice.chance(0.2)) pairs.reverse();
  else if (dice.chance(0.5)) pairs.splice(pairs.indexOf(chosen), 1);
  else pairs.splice(dice.between(0, pairs.length), 0, [mutateText(dice, chosen[0]), chosen[1]]);
  return Array.isArray(value) ? pairs.map(([, item]) => item) : Object.fromEntries(pairs);
}

function replaced(value, [key, ...rest], by) {
  if (key === undefined) return by;
  const item = replaced(value[key], rest, by);
  return Array.isArray(value) ? value.with(Number(key), item) : { ...value, [key]: item };
}

/** A copy of an array or an object with a few changes, at any depth. Some take a value from a field of the same name. */
export function mutateValue(dice, whole) {
  for (let left = dice.pick([1, 1, 1, 2, 3]); left > 0; left--) {
    const places = placesIn(whole);
    if (places.length === 0) break;
    const { path, value } = dice.pick(places);
    const likeIt = places.filter((other) => other.path.at(-1) === path.at(-1)).map((other) => other.value);
    whole = replaced(whole, path, changed(dice, value, likeIt));
  }
  return whole;
}

/** `{ value }`, or `{ refusal }` with the code. Anything else that is thrown is a fault. */
export function attempt(action) {
  try {
    return { value: action() };
  } catch (error) {
    if (!(error instanceof FairlotError) || error.code === "ENGINE_FAILED") throw error;
    return { refusal: error.code };
  }
}

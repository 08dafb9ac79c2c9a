// A queue's path as text: its names joined by dots, with `\..` for each dot within a name. No name is empty, so two dots
// in a row can mean nothing else, and a name without dots stands as it is, even one that ends in a backslash.
import { checkId, checkLength, checkList, limitExceeded, mismatch } from "../checks.js";
import type { GivenLeafName } from "../generated/scheduler.js";
import { RecentTexts } from "../resources/recent.js";

export const ROOT = "root";
/** The kernel walks the tree by recursion. */
export const MAX_DEPTH = 256;

const INNER_DOT = "\\..";
/** A dot that is neither the first nor the second of an `INNER_DOT`. */
const SEPARATOR = /(?<!\\(?=\.\.)|\\\.)\./;

export function escapeName(name: string): string {
  return name.replaceAll(".", INNER_DOT);
}

export function pathOf(names: readonly string[]): string {
  return names.map(escapeName).join(".");
}

export function namesIn(path: string): string[] {
  if (!path.includes("\\")) return path.split(".");
  return path.split(SEPARATOR).map((name) => name.replaceAll(INNER_DOT, "."));
}

/** The names in a path or an array, as given: with `root` or without. */
export function checkQueueName(what: string, value: unknown): string[] {
  if (typeof value === "string") return namesIn(checkId(what, value));
  if (!Array.isArray(value) || value.length === 0) mismatch(what, "a path or a non-empty array of names", value);
  if (value.length > MAX_DEPTH + 1)
    limitExceeded(`${what} is nested more than ${MAX_DEPTH} deep`, { limit: MAX_DEPTH });
  return checkList(what, value, (name) => checkId(`a name in ${what}`, name));
}

export interface LeafName extends GivenLeafName {
  /** For messages. */
  text: string;
}

export const DEFAULT_LEAF: LeafName = { text: "", path: `${ROOT}.default`, alias: "default", isDefault: true };

const recent = new RecentTexts<LeafName>();

/** A whole path wins over one without `root.`, and that over a leaf's name. */
export function checkLeafName(what: string, value: unknown): LeafName {
  return recent.find(value) ?? recent.remember(value, toLeafName(checkQueueName(what, value)));
}

function toLeafName(names: string[]): LeafName {
  const text = checkLength("a queue's path", pathOf(names));
  const isWhole = names[0] === ROOT;
  const path = isWhole ? text : `${ROOT}.${text}`;
  const alias = isWhole ? `${ROOT}.${text}` : names.length === 1 ? text : undefined;
  const nameLength = escapeName(names.at(-1) ?? "").length;
  const parent = nameLength === 0 || path === ROOT ? undefined : path.slice(0, -nameLength - 1);
  return { text, path, alias, parent, isDefault: false };
}

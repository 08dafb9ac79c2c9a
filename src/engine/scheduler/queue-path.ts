// A queue's path as text: its names joined by dots, with a backslash before each dot within a name.
// Other backslashes are doubled only where they could be taken for such a one: before a dot, and at a name's end.
import { checkId, checkLength, checkList, limitExceeded, mismatch } from "../checks.js";
import type { GivenLeafName } from "../generated/scheduler.js";
import { RecentTexts } from "../resources/recent.js";

export const ROOT = "root";
/** The kernel walks the tree by recursion. */
export const MAX_DEPTH = 256;

export function escapeName(name: string): string {
  if (!name.includes("\\")) return name.replaceAll(".", "\\.");
  return name.replace(/(\\+)(\.?)|\./g, (found: string, run = "", dot = ".", index: number) => {
    if (dot !== "") return `${run}${run}\\.`;
    return index + found.length === name.length ? found + found : found;
  });
}

export function pathOf(names: readonly string[]): string {
  return names.map(escapeName).join(".");
}

export function namesIn(path: string): string[] {
  if (!path.includes("\\")) return path.split(".");
  const names: string[] = [];
  let name = "";
  for (const { 0: found, 1: run = "", 2: dot = "", index } of path.matchAll(/(\\*)(\.)|(?:\\+|[^\\.]+)/g)) {
    if (dot === "") {
      const isDoubled = found.startsWith("\\") && index + found.length === path.length && found.length % 2 === 0;
      name += isDoubled ? found.slice(found.length / 2) : found;
      continue;
    }
    name += run.slice(0, run.length >> 1);
    if (run.length % 2 === 1) {
      name += ".";
    } else {
      names.push(name);
      name = "";
    }
  }
  return [...names, name];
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

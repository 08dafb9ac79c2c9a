// Anyone who may ask can invent a name, and a report has a figure for each name in each queue.
import { compareText } from "../checks.js";
import { COMMON_KINDS } from "../resources/kind.js";
import type { QueueNode } from "./types.js";

/** Of the resources, and of the partitions, that are asked for and that no agent has. */
export const MOST_ABSENT = 16;

/** In order: those that a partition has, and some of those that it is only asked for. */
export function reportedNames(root: Pick<QueueNode, "maximum" | "used" | "pending">): string[] {
  const present = new Set(Object.keys({ ...root.maximum.quantities(), ...root.used.quantities() }));
  for (const { name } of COMMON_KINDS) if (root.pending.get(name) > 0) present.add(name);
  const absent = Object.keys(root.pending.quantities()).filter((name) => !present.has(name));
  return [...present, ...absent.sort(compareText).slice(0, MOST_ABSENT)].sort(compareText);
}

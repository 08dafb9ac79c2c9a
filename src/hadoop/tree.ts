import { firstRepeated, show } from "../engine/checks.js";
import { namesByQueue, queueKey } from "./keys.js";
import type { Properties } from "./properties.js";
import { invalidKey, named } from "./report.js";
import { readBoolean, readList } from "./values.js";

const MAX_DEPTH = 256;
/** Siblings repeat each other's labels and leaves their parents' users, so a small input can have a vast output. */
const MAX_ENTRIES = 1_000_000;

export interface Queue {
  name: string;
  /** From `root` on. */
  path: string;
  children: Queue[];
  /** The labels for which it states a size. */
  labels: string[];
  /** The users for whom it states a weight. */
  users: string[];
}

export const AUTO_CREATION = "Fairlot does not create queues on demand; list each one in its parent's queues";

export function labelsAmong(siblings: readonly Queue[]): string[] {
  return [...new Set(siblings.flatMap((queue) => queue.labels))];
}

function readNames(properties: Properties, path: string): string[] {
  const key = queueKey(path, "queues");
  const names = readList(properties, key) ?? [];
  const repeated = firstRepeated(names);
  if (repeated !== undefined) invalidKey(key, `lists ${show(repeated)} twice; remove one`);
  const dotted = names.find((name) => name.includes("."));
  if (dotted !== undefined) {
    invalidKey(key, `lists ${show(dotted)}, but a name has no dots; list a sub-queue in its own parent's queues`);
  }
  return names;
}

/** The key that makes this queue, or one above it, create its children. */
function readAutoCreation(properties: Properties, path: string, above: string | undefined): string | undefined {
  const key = queueKey(path, "auto-create-child-queue.enabled");
  if (readBoolean(properties, key) !== true) return above;
  if (above !== undefined) {
    invalidKey(key, `cannot be true under a queue that creates its children; remove it or ${named(above)}`);
  }
  properties.report.add("UNSUPPORTED_PROPERTY", key, AUTO_CREATION);
  return key;
}

export function readTree(properties: Properties): Queue {
  const keys = properties.keys();
  const labels = namesByQueue(keys, "accessible-node-labels", ["capacity", "maximum-capacity"]);
  const users = namesByQueue(keys, "user-settings", ["weight"]);
  let entries = 0;

  function read(name: string, path: string, depth: number, usersAbove: number, creator?: string): Queue {
    const key = queueKey(path, "queues");
    const names = readNames(properties, path);
    if (names.length > 0 && depth === MAX_DEPTH) invalidKey(key, `nests queues more than ${MAX_DEPTH} deep`);
    const ownUsers = [...(users.get(path) ?? [])];
    const allUsers = usersAbove + ownUsers.length;
    const count = (more: number): void => {
      entries += names.length * more;
      if (entries <= MAX_ENTRIES) return;
      invalidKey(key, `takes the queues, with their labels and users, over the limit of ${MAX_ENTRIES} entries`);
    };
    // Each child's keys repeat the path.
    count(Math.ceil(path.length / 64) + allUsers);
    const creatorHere = readAutoCreation(properties, path, creator);
    const children = names.map((child) => read(child, `${path}.${child}`, depth + 1, allUsers, creatorHere));
    count(labelsAmong(children).length);
    const ownLabels = [...(labels.get(path) ?? [])].filter((label) => label !== "*" && !label.includes("."));
    return { name, path, children, labels: ownLabels, users: ownUsers };
  }

  const root = read("root", "root", 0, 0);
  if (root.children.length === 0) {
    invalidKey(
      queueKey("root", "queues"),
      `must list at least one queue, such as "default", but it lists none; give each key in full, with its prefix`,
    );
  }
  return root;
}

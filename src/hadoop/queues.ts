import type { QueueOptions, QueueOrder, QueueSize } from "../engine/scheduler/option-types.js";
import type { Cluster } from "./cluster.js";
import { ABOVE_ROOT, type Inherited, inherit } from "./inherited.js";
import { queueKey, sizeKey } from "./keys.js";
import { readLeaf } from "./leaf.js";
import { readQueueOrder } from "./ordering.js";
import type { Properties } from "./properties.js";
import { checkSiblings } from "./size-rules.js";
import { readSize, toNativeSizes } from "./sizes.js";
import { type Queue, labelsAmong } from "./tree.js";
import { COUNT, WHOLE, readBoolean, readNumber, toNumber } from "./values.js";

interface Subtree {
  queues: Record<string, QueueOptions>;
  queueOrder: QueueOrder;
}

/** The children's sizes by label, in their order. */
function readSizes(properties: Properties, cluster: Cluster, queue: Queue): Map<string, QueueSize[]> {
  const { path } = queue;
  const allowsZeroSum = readBoolean(properties, queueKey(path, "allow-zero-capacity-sum")) ?? false;
  const stated = new Set(["", ...labelsAmong(queue.children)]);
  const sizes = new Map<string, QueueSize[]>();
  for (const label of new Set([...stated, ...queue.labels])) {
    const parent = path === "root" ? undefined : readSize(properties, path, label);
    // One child stands for all where none states the label.
    const members = stated.has(label) ? queue.children : queue.children.slice(0, 1);
    const children = members.map((child) => readSize(properties, child.path, label));
    checkSiblings({ path, label, parent, children, allowsZeroSum }, cluster);
    if (stated.has(label)) sizes.set(label, toNativeSizes(children));
  }
  return sizes;
}

function sizeAt(sizes: ReadonlyMap<string, QueueSize[]>, index: number): QueueOptions {
  const labelled = [...sizes].filter(([label]) => label !== "");
  const partitions = labelled.map(([label, siblings]) => [label, siblings[index] ?? {}] as const);
  return {
    ...sizes.get("")?.[index],
    partitions: { "*": { capacity: 0, maximum: 100 }, ...Object.fromEntries(partitions) },
  };
}

function readPriority(properties: Properties, path: string, parentOrder: QueueOrder): number {
  const key = queueKey(path, "priority");
  const priority = readNumber(properties, key, WHOLE) ?? 0;
  if (priority !== 0 && parentOrder !== "priority") {
    properties.report.ignored(key, "the parent's ordering-policy is not priority-utilization");
  }
  return priority;
}

/** The scheduler has no options for root, so its limit goes to each queue below it. */
function readRootLimit(properties: Properties, root: Queue): number {
  const key = queueKey("root", "max-parallel-apps");
  const limit = readNumber(properties, key, COUNT);
  if (limit !== undefined && root.children.length > 1) {
    properties.report.adjusted(key, "it limits each top-level queue, and not their total");
  }
  return limit ?? Infinity;
}

function ignoreRootSizes(properties: Properties, root: Queue): void {
  for (const label of ["", ...root.labels]) {
    for (const name of ["capacity", "maximum-capacity"] as const) {
      const key = sizeKey("root", label, name);
      // Most files say 100, which is true.
      if (toNumber(properties.get(key) ?? "100") !== 100) properties.report.ignored(key, "root always has everything");
    }
  }
}

export function readQueues(properties: Properties, cluster: Cluster, root: Queue): Subtree {
  function readSubtree(parent: Queue, above: Inherited, orderAbove: QueueOrder, limit = Infinity): Subtree {
    const queueOrder = readQueueOrder(properties, parent.path, orderAbove);
    const sizes = readSizes(properties, cluster, parent);
    const entries = parent.children.map((queue, index): [string, QueueOptions] => {
      const { name, path, children } = queue;
      const inherited = inherit(properties, cluster, queue, above);
      const ownLimit = readNumber(properties, queueKey(path, "max-parallel-apps"), COUNT);
      const options = {
        ...sizeAt(sizes, index),
        priority: readPriority(properties, path, queueOrder),
        maxActiveApplications: Math.min(ownLimit ?? cluster.maxActiveApplications, limit),
        accessiblePartitions: inherited.labels,
        ...(children.length > 0 ? readSubtree(queue, inherited, queueOrder) : readLeaf(properties, path, inherited)),
      };
      return [name, options];
    });
    // Unlike an assignment, this makes `__proto__` a key like any other.
    return { queues: Object.fromEntries(entries), queueOrder };
  }

  ignoreRootSizes(properties, root);
  const inherited = inherit(properties, cluster, root, ABOVE_ROOT);
  return readSubtree(root, inherited, "utilization", readRootLimit(properties, root));
}

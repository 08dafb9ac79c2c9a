// The configured tree.
import { fail } from "../errors.js";
import { UNIT, pairsOf, parseAmount, parseAmounts } from "./amounts.js";
import { defined } from "./settings.js";

const INHERITED = {
  order: "fifo",
  queueOrder: "utilization",
  minimumUserPercent: 100,
  userLimitFactor: Infinity,
  userWeights: {},
  maxApplications: undefined,
  maxActiveApplications: Infinity,
  maxMasterPercent: Infinity,
  maximumAllocation: {},
  defaultPriority: 0,
  accessiblePartitions: "*",
  defaultPartition: "",
  stopped: false,
  preemptable: true,
};

function build(path, own, parent) {
  const above = parent ?? INHERITED;
  const queue = { path, parent, own, priority: own.priority ?? 0, applications: [] };
  for (const key of Object.keys(INHERITED)) queue[key] = own[key] ?? above[key];
  queue.userWeights = { ...above.userWeights, ...own.userWeights };
  queue.maximumAllocation = { ...above.maximumAllocation, ...parseAmounts(own.maximumAllocation) };
  queue.stopped ||= above.stopped;
  queue.children = Object.entries(own.queues ?? {}).map(([name, child]) => build(`${path}.${name}`, child, queue));
  return queue;
}

export const buildTree = (queues) => build("root", { queues }, null);

export const isLeaf = (node) => node.children.length === 0;

/** Parents first. */
export const subtreeOf = (node) => [node, ...node.children.flatMap(subtreeOf)];

export const leavesOf = (node) => subtreeOf(node).filter(isLeaf);

/** The node and those above it. */
export const pathOf = (node) => (node ? [node, ...pathOf(node.parent)] : []);

export const weightOf = (queue, user) => Math.round((queue.userWeights[user] ?? 1) * UNIT) / UNIT;

export const mayUse = ({ accessiblePartitions }, label) =>
  label === "" || accessiblePartitions === "*" || accessiblePartitions.includes(label);

export const largestAsk = (settings, queue) => ({ ...settings.maximum, ...queue.maximumAllocation });

export function findLeaf(root, name) {
  const leaves = leavesOf(root);
  if (name === undefined && leaves.length === 1) return leaves[0];
  name ??= "default";
  const byPath = (path) => subtreeOf(root).find((queue) => queue.path === path);
  const named = leaves.filter((leaf) => leaf.path.split(".").at(-1) === name);
  const queue = byPath(name) ?? byPath(`root.${name}`) ?? (named.length === 1 ? named[0] : undefined);
  if (!queue) fail("UNKNOWN_QUEUE", `there is no queue ${name}`);
  return isLeaf(queue) ? queue : fail("INVALID_QUEUE", `${name} is not a leaf`);
}

function sizeIn({ own }, label) {
  const stated = defined(label === "" ? undefined : (own.partitions?.[label] ?? own.partitions?.["*"]));
  const { weight, capacity } = "weight" in stated || "capacity" in stated ? stated : own;
  return { weight, capacity, maximum: stated.maximum ?? own.maximum ?? 100 };
}

/** One of `{ amount }`, `{ percent }` and `{ weight }`. */
function partOf(size, name, otherwise) {
  if (typeof size === "number") return { percent: size };
  const parts = /^[\d.]+[%w]$/.test(size.trim?.()) ? { "*": size } : Object.fromEntries(pairsOf(size));
  const part = parts[name] ?? parts["*"] ?? otherwise;
  if (/%$/.test(part)) return { percent: parseFloat(part) };
  return /w$/.test(part) ? { weight: parseFloat(part) } : { amount: parseAmount(part) };
}

/** What each sub-queue is promised of a name. */
export function guaranteedParts(parent, label, name) {
  const sizes = parent.children.map((queue) => sizeIn(queue, label));
  const usesCapacity = sizes.some((size) => size.capacity !== undefined);
  return sizes.map(({ weight = usesCapacity ? 0 : 1, capacity }, index) => {
    if (!mayUse(parent.children[index], label)) return { amount: 0 };
    return capacity === undefined ? { weight } : partOf(capacity, name, "0%");
  });
}

export const maximumPart = (queue, label, name) => partOf(sizeIn(queue, label).maximum, name, "100%");

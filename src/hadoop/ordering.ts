import type { QueueOptions, QueueOrder } from "../engine/scheduler/option-types.js";
import { queueKey } from "./keys.js";
import type { Properties } from "./properties.js";
import { badValue, readBoolean } from "./values.js";

const QUEUE_ORDERS = new Map<string, QueueOrder>([
  ["utilization", "utilization"],
  ["priority-utilization", "priority"],
]);
const LEAF_ORDERS = new Map([
  ["fifo", "fifo"],
  ["FifoOrderingPolicy", "fifo"],
  ["fair", "fair"],
  ["FairOrderingPolicy", "fair"],
  ["fifo-with-partitions", "variant"],
  ["fifo-for-pending-apps", "variant"],
]);

/** One key serves parents and leaves, with different values. A class may stand for its short name. */
function readPolicy(properties: Properties, key: string, expected: string): string | undefined {
  const text = properties.get(key)?.trim();
  if (text === undefined) return undefined;
  const name = text.slice(text.lastIndexOf(".") + 1);
  return QUEUE_ORDERS.has(name) || LEAF_ORDERS.has(name) ? name : badValue(key, expected, text);
}

export function readQueueOrder(properties: Properties, path: string, above: QueueOrder): QueueOrder {
  const key = queueKey(path, "ordering-policy");
  const policy = readPolicy(properties, key, "utilization or priority-utilization") ?? "";
  if (LEAF_ORDERS.has(policy)) properties.report.ignored(key, "fifo and fair order a leaf; set them on each leaf");
  return QUEUE_ORDERS.get(policy) ?? above;
}

export function readLeafOrder(properties: Properties, path: string): QueueOptions["order"] {
  const key = queueKey(path, "ordering-policy");
  const order = LEAF_ORDERS.get(readPolicy(properties, key, "fifo or fair") ?? "fifo");
  if (order === undefined) properties.report.ignored(key, "a leaf has no sub-queues to order; use fifo or fair");
  if (order === "variant") properties.report.adjusted(key, "Fairlot has no variants of fifo, and uses fifo itself");
  const sizeKey = queueKey(path, "ordering-policy.fair.enable-size-based-weight");
  const isByDemand = readBoolean(properties, sizeKey) ?? false;
  if (order === "fair") return isByDemand ? "fair-by-demand" : "fair";
  if (isByDemand) properties.report.ignored(sizeKey, "the queue's ordering-policy is not fair");
  return "fifo";
}

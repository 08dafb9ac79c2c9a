// Checks the queue tree. The result is plain data that passes the same checks again.
import { checkBoolean, checkId, checkLength, checkList, checkWord, limitExceeded, show } from "../checks.js";
import { FairlotError, type Figures, at } from "../errors.js";
import {
  type Check,
  type Checked,
  type Table,
  between,
  checkValues,
  objectOf,
  oneOf,
  unchecked,
  wholeBetween,
} from "../fields.js";
import { OrderNames, QueueOrderNames } from "../generated/scheduler.js";
import { MAX_WEIGHT, type Parts, checkParts } from "./portion.js";

/** The kernel walks the tree by recursion. */
const MAX_DEPTH = 256;
const MAX_QUEUES = 100_000;
const MAX_QUEUE_PRIORITY = 2 ** 24 - 1;
const PERCENT_TOLERANCE = 0.05 + 1e-9;

export const checkCountOrInfinity = wholeBetween(0, Infinity);
export const checkNotNegative = between(0, Infinity);
export const checkPercent = between(0, 100);
export const checkPriority = wholeBetween(-(2 ** 31), 2 ** 31 - 1);
export const checkAmounts = (what: string, value: unknown): Parts => checkParts(what, value, "");
export const checkLabels = (what: string, value: unknown): string[] =>
  checkList(what, value, (label) => checkId(`a name in ${what}`, label));
export const checkQueueOrder = oneOf(QueueOrderNames);

const checkWeight = between(0, MAX_WEIGHT);

/** An object within the options. Its key alone would not say which field a message means. */
export function sectionOf<Fields extends Table>(table: Fields): Check<Checked<Fields>> {
  return objectOf(table, (field, what) => `${field} of ${what}`);
}

const SIZE_CHECKS = {
  weight: checkWeight,
  capacity: (what: string, value: unknown) =>
    typeof value === "number" ? checkPercent(what, value) : checkParts(what, value, "%w"),
  maximum: (what: string, value: unknown) =>
    typeof value === "number" ? checkPercent(what, value) : checkParts(what, value, "%"),
};

const checkSize = sectionOf(SIZE_CHECKS);

export const QUEUE_CHECKS = {
  ...SIZE_CHECKS,
  queues: unchecked,
  partitions: (what: string, value: unknown) =>
    checkValues(what, value, (label, size) =>
      checkSize(`${show(checkId(`a name in ${what}`, label))} in ${what}`, size),
    ),
  priority: wholeBetween(-MAX_QUEUE_PRIORITY, MAX_QUEUE_PRIORITY),
  order: oneOf(OrderNames),
  queueOrder: checkQueueOrder,
  minimumUserPercent: checkPercent,
  userLimitFactor: checkNotNegative,
  userWeights: (what: string, value: unknown) =>
    checkValues(what, value, (user, weight) => checkWeight(`${show(user)} in ${what}`, weight)),
  maxApplications: checkCountOrInfinity,
  maxActiveApplications: checkCountOrInfinity,
  maxMasterPercent: checkNotNegative,
  maximumAllocation: checkAmounts,
  defaultPriority: checkPriority,
  accessiblePartitions: (what: string, value: unknown) => (value === "*" ? value : checkLabels(what, value)),
  defaultPartition: checkWord,
  stopped: checkBoolean,
  preemptable: checkBoolean,
};

export type Size = Checked<typeof SIZE_CHECKS>;
export type Queue = Omit<Checked<typeof QUEUE_CHECKS>, "queues"> & { queues?: Queues };
export type Queues = Record<string, Queue>;

function invalidQueue(message: string, figures?: Figures): never {
  throw new FairlotError("INVALID_QUEUE", message, { figures });
}

/** A queue's size in a partition. The label `*` stands for one that no sibling names. */
export function sizeIn(queue: Queue, label: string): Size {
  const { partitions = {} } = queue;
  const stated = label === "" ? undefined : Object.hasOwn(partitions, label) ? partitions[label] : partitions["*"];
  if (!stated) return queue;
  const { weight, capacity } = stated.weight === undefined && stated.capacity === undefined ? queue : stated;
  return { weight, capacity, maximum: stated.maximum ?? queue.maximum };
}

function labelsOf(siblings: Queues): string[] {
  return [...new Set(Object.values(siblings).flatMap((queue) => Object.keys(queue.partitions ?? {})))];
}

function checkSizes(parent: string, siblings: Queues, label: string): void {
  const where = `the sub-queues of ${show(parent)}${label === "" ? "" : ` in partition ${show(label)}`}`;
  const sizes = Object.values(siblings).map((queue) => sizeIn(queue, label));
  if (sizes.some((size) => size.weight !== undefined) && sizes.some((size) => size.capacity !== undefined)) {
    invalidQueue(`${where} use both weight and capacity; give them all the same one`);
  }
  const total = sizes.reduce((sum, { capacity }) => sum + (typeof capacity === "number" ? capacity : 0), 0);
  const mayBeLess = total === 0 || sizes.some(({ capacity }) => typeof capacity === "object");
  if (total > 100 + PERCENT_TOLERANCE || (total < 100 - PERCENT_TOLERANCE && !mayBeLess)) {
    const unsized =
      total < 100 ? Object.keys(siblings)[sizes.findIndex((size) => size.capacity === undefined)] : undefined;
    const value = Number(total.toFixed(6));
    const sum = `${value}%${unsized === undefined ? "" : `, and ${show(unsized)} has none`}`;
    invalidQueue(`the capacities of ${where} add up to ${sum}; make that 100, or use weights`, {
      value,
      least: 100,
      most: 100,
    });
  }
  const names = new Set(sizes.flatMap(({ capacity }) => (typeof capacity === "object" ? Object.keys(capacity) : [])));
  for (const name of names) {
    const percent = sizes.reduce((sum, { capacity }) => sum + percentIn(capacity, name), 0);
    if (percent <= 100 + PERCENT_TOLERANCE) continue;
    const value = Number(percent.toFixed(6));
    invalidQueue(`the capacities of ${where} add up to ${value}% in ${name}; make that 100 at most`, {
      value,
      most: 100,
    });
  }
}

function percentIn(capacity: Size["capacity"], name: string): number {
  if (typeof capacity !== "object") return capacity ?? 0;
  const part = Object.hasOwn(capacity, name) ? capacity[name] : capacity["*"];
  return typeof part === "string" && part.endsWith("%") ? Number.parseFloat(part) : 0;
}

/** With `fields`, a program can keep settings of its own in the tree. */
export function checkQueues(value: unknown, fields = QUEUE_CHECKS): Queues {
  return checkSiblings(value, "root", 1, { count: 0, checkQueue: sectionOf(fields) });
}

interface Walk {
  /** Queues are counted on the way, since a few objects that share their children can stand for any number. */
  count: number;
  checkQueue: Check<Checked<typeof QUEUE_CHECKS>>;
}

function checkSiblings(value: unknown, parent: string, depth: number, walk: Walk): Queues {
  if (depth > MAX_DEPTH)
    limitExceeded(`queue ${show(parent)} is nested more than ${MAX_DEPTH} deep`, { limit: MAX_DEPTH });
  const siblings = checkValues(`the queues of ${show(parent)}`, value, (name, options): Queue => {
    if (++walk.count > MAX_QUEUES) limitExceeded(`there can be ${MAX_QUEUES} queues at most`, { limit: MAX_QUEUES });
    const path = checkLength("a queue's path", `${parent}.${name}`);
    if (name === "" || name.includes("."))
      invalidQueue(`the queue name ${show(name)} is empty or has a dot; nest queues with queues`);
    const { queues, ...queue } = walk.checkQueue(`queue ${show(path)}`, options);
    const below = queues === undefined ? {} : at("queues", () => checkSiblings(queues, path, depth + 1, walk));
    return Object.keys(below).length === 0 ? queue : { ...queue, queues: below };
  });
  if (depth === 1 && Object.keys(siblings).length === 0)
    invalidQueue("queues is empty; name at least one, or leave it out");
  for (const label of ["", ...labelsOf(siblings)]) checkSizes(parent, siblings, label);
  return siblings;
}

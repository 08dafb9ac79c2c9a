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
import { MAX_QUEUES, PERCENT_TOLERANCE } from "../kernel/constants.js";
import { MAX_WEIGHT, type Parts, checkParts } from "./portion.js";
import { MAX_DEPTH, ROOT, escapeName, pathOf } from "./queue-path.js";

const MAX_QUEUE_PRIORITY = 2 ** 24 - 1;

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

const LEAF_CHECKS = {
  ...SIZE_CHECKS,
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

const checkLeaf = sectionOf(LEAF_CHECKS);

function checkTemplate(what: string, value: unknown): Leaf {
  const template = checkLeaf(what, value);
  const isPercent = (part: number | string): boolean => String(part).endsWith("%");
  for (const { capacity = {} } of [template, ...Object.values(template.partitions ?? {})]) {
    if (typeof capacity === "number" || Object.values(capacity).some(isPercent))
      invalidQueue(`${what} has a percentage as its capacity, which any number of leaves cannot share; use a weight`);
  }
  return template;
}

export const QUEUE_CHECKS = { ...SIZE_CHECKS, queues: unchecked, template: checkTemplate, ...LEAF_CHECKS };

export type Leaf = Checked<typeof LEAF_CHECKS>;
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

/** A template counts as one more sibling. */
export function checkSiblings(path: string, { queues = {}, template }: Queue): void {
  const siblings = [...Object.values(queues), ...(template ? [template] : [])];
  if (path === ROOT && siblings.length === 0) invalidQueue("queues is empty; name at least one, or leave it out");
  const labels = new Set(siblings.flatMap((queue) => Object.keys(queue.partitions ?? {})));
  const nameAt = (index: number): string => {
    const name = Object.keys(queues)[index];
    return name === undefined ? "the template" : show(name);
  };
  for (const label of ["", ...labels]) checkSizes(path, siblings, nameAt, label);
}

function checkSizes(parent: string, siblings: Queue[], nameAt: (index: number) => string, label: string): void {
  const where = `the sub-queues of ${show(parent)}${label === "" ? "" : ` in partition ${show(label)}`}`;
  const sizes = siblings.map((queue) => sizeIn(queue, label));
  if (sizes.some((size) => size.weight !== undefined) && sizes.some((size) => size.capacity !== undefined)) {
    invalidQueue(`${where} use both weight and capacity; give them all the same one`);
  }
  const total = sizes.reduce((sum, { capacity }) => sum + (typeof capacity === "number" ? capacity : 0), 0);
  const mayBeLess = total === 0 || sizes.some(({ capacity }) => typeof capacity === "object");
  if (total > 100 + PERCENT_TOLERANCE || (total < 100 - PERCENT_TOLERANCE && !mayBeLess)) {
    const unsized = total < 100 ? sizes.findIndex((size) => size.capacity === undefined) : -1;
    const value = Number(total.toFixed(6));
    const sum = `${value}%${unsized < 0 ? "" : `, and ${nameAt(unsized)} has none`}`;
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

const checkOwnOptions = sectionOf(QUEUE_CHECKS);

/** With `fields`, a program can keep settings of its own in the tree. */
export function checkQueues(value: unknown, fields = QUEUE_CHECKS): Queues {
  const queues = checkChildren(value, ROOT, 1, { count: 0, checkOptions: sectionOf(fields) });
  checkSiblings(ROOT, { queues });
  return queues;
}

/** One queue with all below it, by its names from the top level down. Its siblings are left to the kernel. */
export function checkQueueAt(names: readonly string[], value: unknown): Queue {
  checkDepth(pathOf([ROOT, ...names.slice(0, -1)]), names.length);
  return checkQueue(value, pathOf([ROOT, ...names]), names.length, { count: 0, checkOptions: checkOwnOptions });
}

interface Walk {
  /** Queues are counted on the way, since a few objects that share their children can stand for any number. */
  count: number;
  checkOptions: Check<Checked<typeof QUEUE_CHECKS>>;
}

function checkDepth(parent: string, depth: number): void {
  if (depth > MAX_DEPTH)
    limitExceeded(`queue ${show(parent)} is nested more than ${MAX_DEPTH} deep`, { limit: MAX_DEPTH });
}

function checkChildren(value: unknown, parent: string, depth: number, walk: Walk): Queues {
  checkDepth(parent, depth);
  return checkValues(`the queues of ${show(parent)}`, value, (name, options) => {
    if (name === "") invalidQueue(`a queue of ${show(parent)} has an empty name`);
    return checkQueue(options, `${parent}.${escapeName(name)}`, depth, walk);
  });
}

function checkQueue(value: unknown, path: string, depth: number, walk: Walk): Queue {
  if (++walk.count > MAX_QUEUES) limitExceeded(`there can be ${MAX_QUEUES} queues at most`, { limit: MAX_QUEUES });
  const { queues, ...own } = walk.checkOptions(`queue ${show(checkLength("a queue's path", path))}`, value);
  if (own.template) at("template", () => checkDepth(path, depth + 1));
  if (queues === undefined) return own;
  const below = at("queues", () => checkChildren(queues, path, depth + 1, walk));
  if (Object.keys(below).length === 0) return own;
  const queue = { ...own, queues: below };
  at("queues", () => checkSiblings(path, queue));
  return queue;
}

// The checked queue tree as the kernel takes it, with what each queue inherits filled in.
import type { GivenQueueRules, GivenQueueSize } from "../generated/scheduler.js";
import { NONE } from "../kernel/constants.js";
import { UNIT } from "../resources/amount.js";
import type { SchedulerLink } from "./link.js";
import { toPortion, toQuantities } from "./portion.js";
import { type Queue, type Queues, sizeIn } from "./queue-checks.js";

interface Row {
  path: string;
  parent: number;
  /** With what it inherits. */
  queue: Queue;
  /** The labels in which its siblings go by capacity, so that a queue that states nothing gets nothing. */
  usesCapacity: (label: string) => boolean;
  aliases: string[];
}

function inherit(above: Queue, own: Queue): Queue {
  const notInherited = { weight: undefined, capacity: undefined, maximum: undefined, queues: undefined };
  return {
    ...above,
    ...{ ...notInherited, partitions: undefined, priority: undefined },
    ...own,
    userWeights: { ...above.userWeights, ...own.userWeights },
    maximumAllocation: { ...above.maximumAllocation, ...own.maximumAllocation },
    stopped: (above.stopped ?? false) || own.stopped,
  };
}

function addRows(rows: Row[], parent: number, { path, queue }: Row): void {
  const siblings = Object.entries(queue.queues ?? {});
  const known = new Map<string, boolean>();
  const usesCapacity = (label: string): boolean => {
    const uses = known.get(label) ?? siblings.some(([, each]) => sizeIn(each, label).capacity !== undefined);
    known.set(label, uses);
    return uses;
  };
  for (const [name, own] of siblings) {
    const row = { path: `${path}.${name}`, parent, queue: inherit(queue, own), usesCapacity, aliases: [] };
    addRows(rows, rows.push(row) - 1, row);
  }
}

/** A full path wins over one without `root.`, and that over a leaf's name. The empty name is the default queue's. */
function addAliases(rows: Row[]): void {
  const leaves = rows.filter((row) => !row.queue.queues);
  const byAlias = new Map<string, Row | undefined>();
  for (const leaf of leaves) {
    const name = leaf.path.slice(leaf.path.lastIndexOf(".") + 1);
    byAlias.set(name, byAlias.has(name) ? undefined : leaf);
  }
  for (const row of rows.slice(1)) byAlias.set(row.path.slice("root.".length), row);
  for (const row of rows) byAlias.set(row.path, row);
  byAlias.set("", leaves.length === 1 ? leaves[0] : byAlias.get("default"));
  for (const [alias, row] of byAlias) row?.aliases.push(alias);
}

function sizeOf(link: SchedulerLink, { queue, usesCapacity }: Row, label: string): GivenQueueSize {
  const { weight = usesCapacity(label) ? 0 : 1, capacity, maximum = 100 } = sizeIn(queue, label);
  return {
    guarantee:
      typeof capacity === "object"
        ? toPortion(link, capacity, "0%")
        : toPortion(link, {}, capacity === undefined ? `${weight}w` : `${capacity}%`),
    maximum: typeof maximum === "object" ? toPortion(link, maximum, "100%") : toPortion(link, {}, `${maximum}%`),
  };
}

function rulesOf(link: SchedulerLink, row: Row): GivenQueueRules {
  const { queue } = row;
  const { accessiblePartitions = "*", userWeights = {}, partitions = {} } = queue;
  const labels = ["", ...Object.keys(partitions).filter((label) => label !== "*")];
  return {
    path: row.path,
    parentIndex: row.parent,
    aliases: row.aliases,
    priority: queue.priority ?? 0,
    order: queue.order ?? "fifo",
    goesByPriority: queue.queueOrder === "priority",
    minimumUserPercent: queue.minimumUserPercent ?? 100,
    userLimitFactor: queue.userLimitFactor ?? Infinity,
    userWeights: Object.fromEntries(
      Object.entries(userWeights).map(([user, weight]) => [user, Math.round(weight * UNIT)]),
    ),
    maxApplications: queue.maxApplications ?? NONE,
    maxActive: queue.maxActiveApplications ?? Infinity,
    masterPercent: queue.maxMasterPercent ?? Infinity,
    maximumAllocation: toQuantities(link, queue.maximumAllocation ?? {}),
    defaultPriority: queue.defaultPriority ?? 0,
    isStopped: queue.stopped ?? false,
    isPreemptable: queue.preemptable ?? true,
    accessible: accessiblePartitions === "*" ? undefined : accessiblePartitions,
    defaultPartition: queue.defaultPartition ?? "",
    sizes: Object.fromEntries(labels.map((label) => [label, sizeOf(link, row, label)])),
    sizeInOthers: Object.hasOwn(partitions, "*") ? sizeOf(link, row, "*") : undefined,
  };
}

export function toQueueRules(link: SchedulerLink, queues: Queues): GivenQueueRules[] {
  const root: Row = { path: "root", parent: NONE, queue: { queues }, usesCapacity: () => false, aliases: [] };
  const rows = [root];
  addRows(rows, 0, root);
  addAliases(rows);
  return rows.map((row) => rulesOf(link, row));
}

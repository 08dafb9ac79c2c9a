// Sends the checked queue tree, with what each queue inherits filled in.
import { NONE } from "../kernel/protocol.js";
import { UNIT } from "../resources/amount.js";
import type { SchedulerLink } from "./link.js";
import { writeAmounts, writePortion } from "./portion.js";
import { ORDERS, type Queue, type Queues, sizeIn } from "./queue-checks.js";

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

function writeSize(link: SchedulerLink, { queue, usesCapacity }: Row, label: string): void {
  const { weight = usesCapacity(label) ? 0 : 1, capacity, maximum = 100 } = sizeIn(queue, label);
  if (typeof capacity === "object") writePortion(link, capacity, "0%");
  else writePortion(link, {}, capacity === undefined ? `${weight}w` : `${capacity}%`);
  writePortion(link, typeof maximum === "object" ? maximum : {}, `${typeof maximum === "object" ? 100 : maximum}%`);
}

function writeRow(link: SchedulerLink, row: Row): void {
  const { queue } = row;
  const { accessiblePartitions = "*", userWeights = {}, partitions = {} } = queue;
  const writer = link.channel.commands.push(link.item(row.path)).push(row.parent);
  writer.list(row.aliases.map((alias) => link.item(alias))).push(queue.priority ?? 0);
  writer.push(ORDERS.indexOf(queue.order ?? "fifo")).flag(queue.queueOrder === "priority");
  writer.push(queue.minimumUserPercent ?? 100).push(queue.userLimitFactor ?? Infinity);
  writer.push(Object.keys(userWeights).length);
  for (const [user, weight] of Object.entries(userWeights))
    writer.push(link.item(user)).push(Math.round(weight * UNIT));
  writer.push(queue.maxApplications ?? NONE).push(queue.maxActiveApplications ?? Infinity);
  writer.push(queue.maxMasterPercent ?? Infinity);
  writeAmounts(link, queue.maximumAllocation ?? {});
  writer.push(queue.defaultPriority ?? 0);
  writer.flag(queue.stopped ?? false).flag(queue.preemptable ?? true);
  if (accessiblePartitions === "*") writer.push(NONE);
  else writer.list(accessiblePartitions.map((label) => link.partition(label)));
  writer.push(link.partition(queue.defaultPartition ?? ""));
  writeSize(link, row, "");
  writer.push(Object.keys(partitions).length);
  for (const label of Object.keys(partitions)) {
    writer.push(label === "*" ? NONE : link.partition(label));
    writeSize(link, row, label);
  }
}

export function writeQueues(link: SchedulerLink, queues: Queues): void {
  const root: Row = { path: "root", parent: NONE, queue: { queues }, usesCapacity: () => false, aliases: [] };
  const rows = [root];
  addRows(rows, 0, root);
  addAliases(rows);
  link.channel.commands.push(rows.length);
  for (const row of rows) writeRow(link, row);
}

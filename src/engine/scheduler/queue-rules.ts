// Checked queues as the kernel takes them. What a queue does not state, it inherits there.
import type { GivenQueueRules, GivenQueueSize, SizedBy } from "../generated/scheduler.js";
import { NONE } from "../kernel/constants.js";
import { UNIT } from "../resources/amount.js";
import type { SchedulerLink } from "./link.js";
import { toPortion, toQuantities } from "./portion.js";
import { type Queue, type Queues, type Size, sizeIn } from "./queue-checks.js";
import { ROOT, escapeName } from "./queue-path.js";

/** The root's, and so the defaults of all that is inherited. */
const ROOT_OPTIONS: Queue = {
  order: "fifo",
  queueOrder: "utilization",
  minimumUserPercent: 100,
  userLimitFactor: Infinity,
  maxApplications: NONE,
  maxActiveApplications: Infinity,
  maxMasterPercent: Infinity,
  defaultPriority: 0,
  preemptable: true,
  accessiblePartitions: "*",
  defaultPartition: "",
};

/** The largest key that an object lists before its others. */
const MAX_ARRAY_INDEX = 2 ** 32 - 2;

type Place = Pick<GivenQueueRules, "path" | "name" | "parentIndex" | "isTemplate">;

function sizedBy({ weight, capacity }: Size): SizedBy {
  if (capacity === undefined) return weight === undefined ? "Nothing" : "Weight";
  return typeof capacity === "number" ? "Percent" : "Parts";
}

function toSize(link: SchedulerLink, size: Size): GivenQueueSize {
  const { weight = 1, capacity, maximum = 100 } = size;
  return {
    sizedBy: sizedBy(size),
    guarantee:
      typeof capacity === "object"
        ? toPortion(link, capacity, "0%")
        : toPortion(link, {}, capacity === undefined ? `${weight}w` : `${capacity}%`),
    maximum: typeof maximum === "object" ? toPortion(link, maximum, "100%") : toPortion(link, {}, `${maximum}%`),
  };
}

function toRules(link: SchedulerLink, queue: Queue, { path, name, parentIndex, isTemplate }: Place): GivenQueueRules {
  const { accessiblePartitions, queueOrder, userWeights = {}, partitions = {} } = queue;
  const labels = ["", ...Object.keys(partitions).filter((label) => label !== "*")];
  return {
    path,
    name,
    parentIndex,
    isTemplate,
    listedAt: /^(0|[1-9]\d*)$/.test(name) && Number(name) <= MAX_ARRAY_INDEX ? Number(name) : Infinity,
    priority: queue.priority ?? 0,
    order: queue.order,
    goesByPriority: queueOrder && queueOrder === "priority",
    minimumUserPercent: queue.minimumUserPercent,
    userLimitFactor: queue.userLimitFactor,
    userWeights: Object.fromEntries(
      Object.entries(userWeights).map(([user, weight]) => [user, Math.round(weight * UNIT)]),
    ),
    maxApplications: queue.maxApplications,
    maxActive: queue.maxActiveApplications,
    masterPercent: queue.maxMasterPercent,
    maximumAllocation: toQuantities(link, queue.maximumAllocation ?? {}),
    defaultPriority: queue.defaultPriority,
    isStopped: queue.stopped ?? false,
    isPreemptable: queue.preemptable,
    inheritsAccess: accessiblePartitions === undefined,
    accessible: accessiblePartitions === "*" ? undefined : accessiblePartitions,
    defaultPartition: queue.defaultPartition,
    sizes: Object.fromEntries(labels.map((label) => [label, toSize(link, sizeIn(queue, label))])),
    sizeInOthers: Object.hasOwn(partitions, "*") ? toSize(link, sizeIn(queue, "*")) : undefined,
  };
}

/** `topName` is as a path has it. */
export function toSubtree(link: SchedulerLink, topPath: string, topName: string, top: Queue): GivenQueueRules[] {
  const rows: GivenQueueRules[] = [];
  const add = (queue: Queue, path: string, name: string, above: number): void => {
    const parentIndex = rows.push(toRules(link, queue, { path, name, parentIndex: above, isTemplate: false })) - 1;
    for (const [key, child] of Object.entries(queue.queues ?? {})) {
      const escaped = escapeName(key);
      add(child, `${path}.${escaped}`, escaped, parentIndex);
    }
    if (queue.template) rows.push(toRules(link, queue.template, { path, name, parentIndex, isTemplate: true }));
  };
  add(top, topPath, topName, NONE);
  return rows;
}

export function toQueueRules(link: SchedulerLink, queues: Queues): GivenQueueRules[] {
  return toSubtree(link, ROOT, ROOT, { ...ROOT_OPTIONS, queues });
}

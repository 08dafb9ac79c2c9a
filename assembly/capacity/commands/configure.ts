import { DEFAULT_PARTITION } from "../../../src/engine/kernel/constants";
import { EMPTY_KEY } from "../../collections/sort-key";
import { ConfigureCommand, QueueBusy, QueueOrder, reject } from "../../generated/scheduler";
import { admitToAll } from "../admission/admission";
import { makeCalculators } from "../calculators/registry";
import { settings } from "../config/settings";
import { dropClaimsIn, dropStalePlans, plansIn } from "../ledger/plans";
import { reviewEverything, withdrawEverything } from "../ledger/waiting";
import { makeOrders } from "../orders/registry";
import { choosePlacement, forgetIndex, indexOf } from "../placement/agent-index";
import { makeScores } from "../placement/registry";
import { marks } from "../state/marks";
import { addPartition, partitions, partitionsInOrder, removePartition } from "../state/partition";
import { policy } from "../state/policy";
import { Queue, queues } from "../state/queue";

const calculators = makeCalculators();
const orders = makeOrders();
const scores = makeScores();

/** The unlabelled partition needs no definition. */
addPartition(DEFAULT_PARTITION, EMPTY_KEY);

export function forgetPartition(id: i32): void {
  removePartition(id);
  forgetIndex(id);
}

export function configure(command: ConfigureCommand): void {
  const rules = command.queues;
  const stranded: Queue | null = rules === null ? null : queues.firstStrandedBy(rules);
  if (stranded !== null) return reject(new QueueBusy(stranded.path, stranded.applications.length));
  withdrawEverything();
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].victims.clear(partitionsInOrder[i]);
  if (rules !== null) queues.replace(rules, orders);
  applySettings(command);

  marks.lastRoundAt = -Infinity;
  for (let i = 0; i < partitionsInOrder.length; i++) {
    const partition = partitionsInOrder[i];
    if (rules !== null) partition.mirrorQueues();
    indexOf(partition).noteNewSettings();
    partition.noteChange();
  }
  reviewEverything();
  for (let i = 0; i < partitionsInOrder.length; i++) {
    if (!settings.preemption.kills) dropClaimsIn(partitionsInOrder[i]);
    dropStalePlans(plansIn(partitionsInOrder[i]));
  }
  admitToAll();
  command.reply();
}

function applySettings(given: ConfigureCommand): void {
  if (given.hasQueueOrder) settings.rootGoesByPriority = given.queueOrder === QueueOrder.Priority;
  if (given.hasPlacement) choosePlacement(scores[given.placement]);
  if (given.hasBackfill) settings.backfill = given.backfill;
  if (given.hasHoldAfterSeconds) settings.holdAfterMs = given.holdAfterSeconds * 1000;
  if (given.hasHoldLimitSeconds) settings.holdLimitMs = given.holdLimitSeconds * 1000;
  if (given.preemption !== null) settings.preemption = given.preemption!;
  if (given.hasCalculator) settings.arithmetic = (policy.calculator = calculators[given.calculator]).arithmetic;
  if (given.minimumAllocation !== null) settings.minimum.copy(given.minimumAllocation!);
  if (given.maximumAllocation !== null) settings.maximum.copy(given.maximumAllocation!);
  if (given.hasMaxApplications) settings.maxApplications = given.maxApplications;
  if (given.hasMaxPriority) settings.maxPriority = given.maxPriority;
  if (given.sharedPartitions !== null) share(given.sharedPartitions!);
  if (given.heartbeat !== null) settings.heartbeat = given.heartbeat!;
}

function share(ids: Array<i32>): void {
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].isShared = false;
  for (let i = 0; i < ids.length; i++) partitions.get(ids[i]).isShared = true;
  settings.hasSharedPartitions = ids.length > 0;
}

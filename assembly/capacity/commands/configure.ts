import { Status } from "../../../src/engine/kernel/protocol";
import { DEFAULT_PARTITION, Setting } from "../../../src/engine/kernel/queue-protocol";
import { EMPTY_KEY } from "../../collections/sort-key";
import { answer } from "../../wire/answers";
import { readKey, readQuantities } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { admitToAll } from "../admission/admission";
import { makeCalculators } from "../calculators/registry";
import { QueueRules } from "../config/queue-rules";
import { settings } from "../config/settings";
import { dropClaimsIn, dropStalePlans, plansIn } from "../ledger/plans";
import { reviewEverything, withdrawEverything } from "../ledger/waiting";
import { makeOrders } from "../orders/registry";
import { choosePlacement, forgetIndex, indexOf } from "../placement/agent-index";
import { makeScores } from "../placement/registry";
import { marks } from "../state/marks";
import { addPartition, partitions, partitionsInOrder, removePartition } from "../state/partition";
import { policy } from "../state/policy";
import { queues } from "../state/queue";

const calculators = makeCalculators();
const orders = makeOrders();
const scores = makeScores();

/** The unlabelled partition needs no definition. */
addPartition(DEFAULT_PARTITION, EMPTY_KEY);

export function definePartition(): void {
  addPartition(input.int(), readKey());
}

export function forgetPartition(id: i32): void {
  removePartition(id);
  forgetIndex(id);
}

/** Only the queues can be refused, and they come first. */
export function configure(): void {
  const given = input.int();
  const rules: Array<QueueRules> | null = (given & Setting.Queues) === 0 ? null : readRules();
  if (rules !== null && !keepsBusyLeaves(rules)) return;
  withdrawEverything();
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].victims.clear(partitionsInOrder[i]);
  if (rules !== null) queues.replace(rules, orders);
  if ((given & Setting.QueueOrder) !== 0) settings.rootGoesByPriority = input.flag();
  if ((given & Setting.Placement) !== 0) choosePlacement(scores[input.int()]);
  if ((given & Setting.Backfill) !== 0) settings.backfill = input.flag();
  if ((given & Setting.HoldAfter) !== 0) settings.holdAfterMs = input.number();
  if ((given & Setting.Preemption) !== 0) readPreemption();
  if ((given & Setting.Calculator) !== 0)
    settings.arithmetic = (policy.calculator = calculators[input.int()]).arithmetic;
  if ((given & Setting.MinimumAllocation) !== 0) {
    settings.minimum.clear();
    readQuantities(settings.minimum);
  }
  if ((given & Setting.MaximumAllocation) !== 0) {
    settings.maximum.clearLimits();
    readQuantities(settings.maximum);
  }
  if ((given & Setting.MaxApplications) !== 0) settings.maxApplications = input.number();
  if ((given & Setting.MaxPriority) !== 0) settings.maxPriority = input.number();
  if ((given & Setting.SharedPartitions) !== 0) readSharedPartitions();
  if ((given & Setting.Heartbeat) !== 0) readHeartbeat();
  if ((given & Setting.HoldLimit) !== 0) settings.holdLimitMs = input.number();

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
  answer(Status.Ok);
}

function readRules(): Array<QueueRules> {
  const rules = new Array<QueueRules>(0);
  for (let left = input.int(); left > 0; left--) rules.push(new QueueRules());
  return rules;
}

/** Writes the status that refuses the rules, if a leaf with applications would be none under them. */
function keepsBusyLeaves(rules: Array<QueueRules>): bool {
  const stranded = queues.firstStrandedBy(rules);
  if (stranded !== null) output.ints(Status.QueueBusy, stranded.path, stranded.applications.length);
  return stranded === null;
}

function readPreemption(): void {
  const preemption = settings.preemption;
  preemption.isOn = input.flag();
  preemption.graceMs = input.number();
  preemption.intervalMs = input.number();
  preemption.minimumRunMs = input.number();
  preemption.roundFraction = input.number();
  preemption.tolerance = input.number();
  preemption.reclaimFraction = input.number();
  preemption.kills = !input.flag() && preemption.isOn;
}

function readSharedPartitions(): void {
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].isShared = false;
  const count = input.int();
  for (let i = 0; i < count; i++) partitions.get(input.int()).isShared = true;
  settings.hasSharedPartitions = count > 0;
}

function readHeartbeat(): void {
  const heartbeat = settings.heartbeat;
  heartbeat.maxContainers = input.number();
  heartbeat.maxOffSwitch = input.number();
  heartbeat.nodeDelay = input.number();
  heartbeat.rackDelay = input.number();
  heartbeat.rackResets = input.flag();
  heartbeat.continueLooking = input.flag();
}

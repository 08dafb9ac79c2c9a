import { Status } from "../../../src/kernel/protocol";
import { Placement, Setting } from "../../../src/kernel/queue-protocol";
import { answer } from "../../wire/answers";
import { readQuantities } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { partitions, partitionsInOrder } from "../partition";
import { workload } from "../placement/workload";
import { history } from "../work/preemption-history";
import { admitToAll } from "../queues/admission";
import { queues } from "../queues/queue";
import { QueueRules } from "../queues/queue-rules";
import { settings } from "../settings";

/** Only the queues can be refused, and they come first. */
export function configure(): void {
  const given = input.int();
  if ((given & Setting.Queues) !== 0 && !replaceQueues()) return;
  if ((given & Setting.QueueOrder) !== 0) settings.rootGoesByPriority = input.flag();
  if ((given & Setting.Placement) !== 0) settings.placement = input.int();
  if ((given & Setting.Backfill) !== 0) settings.backfill = input.flag();
  if ((given & Setting.HoldAfter) !== 0) settings.holdAfterMs = input.number();
  if ((given & Setting.Preemption) !== 0) readPreemption();
  if ((given & Setting.Calculator) !== 0) settings.calculator = input.int();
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

  if (settings.placement !== Placement.LeastFragmentation) workload.clear();
  history.lastRoundAt = -Infinity;
  for (let i = 0; i < partitionsInOrder.length; i++) {
    const partition = partitionsInOrder[i];
    partition.index.noteNewSettings();
    partition.noteChange();
    partition.root.markAllStale();
  }
  admitToAll();
  answer(Status.Ok);
}

function replaceQueues(): bool {
  const rules = new Array<QueueRules>(0);
  for (let left = input.int(); left > 0; left--) rules.push(new QueueRules());
  const stranded = queues.firstStrandedBy(rules);
  if (stranded !== null) {
    output.ints(Status.QueueBusy, stranded.path, stranded.applications.length);
    return false;
  }
  queues.replace(rules);
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].mirrorQueues();
  return true;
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
  preemption.observeOnly = input.flag();
  if (!preemption.isOn || preemption.observeOnly) history.withdrawPromises();
}

function readSharedPartitions(): void {
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].isShared = false;
  for (let left = input.int(); left > 0; left--) partitions.get(input.int()).isShared = true;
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

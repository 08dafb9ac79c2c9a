// The options that decide. Checked, they are plain data that passes the same checks again, and that a snapshot keeps.
import { checkBoolean, checkInteger, isRecord, mismatch, show } from "../checks.js";
import { expectOk } from "../common/status.js";
import { type Checked, between, objectOf, oneOf, selfNamed, wholeBetween } from "../fields.js";
import type { Outcome } from "../kernel/channel.js";
import { NONE } from "../kernel/protocol.js";
import { QueueOp, Setting } from "../kernel/queue-protocol.js";
import { invalidResources } from "../resources/kind.js";
import type { SchedulerLink } from "./link.js";
import { type Parts, writeAmounts } from "./portion.js";
import {
  checkAmounts,
  checkCountOrInfinity,
  checkLabels,
  checkNotNegative,
  checkPercent,
  checkPriority,
  checkQueueOrder,
  checkQueues,
  sectionOf,
} from "./queue-checks.js";
import { writeQueues } from "./queue-wire.js";

/** In the order of the kernel's enums. */
const PLACEMENTS = ["spread", "best-fit", "least-fragmentation"] as const;
const CALCULATORS = ["exact", "memory", "dominant"] as const;
const LONGEST_SECONDS = 1e9;

const checkSeconds = between(0, LONGEST_SECONDS);
const checkCap = wholeBetween(1, Infinity);

const checkPreemption = sectionOf({
  graceSeconds: checkSeconds,
  intervalSeconds: checkSeconds,
  minimumRunSeconds: checkSeconds,
  roundPercent: checkPercent,
  tolerancePercent: checkNotNegative,
  reclaimPercent: checkPercent,
  observeOnly: checkBoolean,
});

const checkHeartbeat = sectionOf({
  maxContainers: checkCap,
  maxOffSwitch: checkCap,
  nodeLocalityDelay: checkCountOrInfinity,
  rackLocalityDelay: checkCountOrInfinity,
  rackLocalityReset: checkBoolean,
  continueLooking: checkBoolean,
});

function checkSwitch(what: string, value: unknown): boolean {
  return typeof value === "boolean" ? value : mismatch(what, "true, false or an object", value);
}

function checkMinimum(what: string, value: unknown): Parts {
  const amounts = checkAmounts(what, value);
  const other = Object.keys(amounts).find((name) => !["cpus", "mem", "disk"].includes(name));
  if (other === undefined) return amounts;
  const path = isRecord(value) ? [other] : [];
  return invalidResources(`${what} can have cpus, mem and disk, and not ${show(other)}`, { path });
}

const CHECKS = {
  queues: selfNamed(checkQueues),
  queueOrder: checkQueueOrder,
  placement: oneOf(PLACEMENTS),
  backfill: checkBoolean,
  holdAfterSeconds: checkNotNegative,
  holdLimitSeconds: checkNotNegative,
  preemption: (what: string, value: unknown) =>
    isRecord(value) ? checkPreemption(what, value) : checkSwitch(what, value),
  calculator: oneOf(CALCULATORS),
  minimumAllocation: checkMinimum,
  maximumAllocation: checkAmounts,
  maxApplications: checkCountOrInfinity,
  maxPriority: (what: string, value: unknown) => (value === Infinity ? value : checkPriority(what, value)),
  sharedPartitions: checkLabels,
  heartbeat: checkHeartbeat,
};

/** Options that are accepted, and decide nothing: the scheduler has no use for chance. */
const IDLE_CHECKS = {
  seed: checkInteger,
  warnings: (what: string, value: unknown) => Array.isArray(value) || mismatch(what, "an array", value),
};

export type Settings = Checked<typeof CHECKS>;

export const SETTING_NAMES = Object.keys({ ...CHECKS, ...IDLE_CHECKS });

export const DEFAULTS: Required<Settings> = {
  queues: { default: {} },
  queueOrder: "utilization",
  placement: "best-fit",
  backfill: false,
  holdAfterSeconds: 300,
  holdLimitSeconds: 3600,
  preemption: false,
  calculator: "exact",
  minimumAllocation: {},
  maximumAllocation: {},
  maxApplications: Infinity,
  maxPriority: Infinity,
  sharedPartitions: [],
  heartbeat: {},
};

export function checkSettings(options: unknown): Settings {
  const settings = objectOf({ ...CHECKS, ...IDLE_CHECKS })("the options", options);
  delete settings.seed;
  delete settings.warnings;
  return settings;
}

function writePreemption(link: SchedulerLink, preemption: Required<Settings>["preemption"]): void {
  const given = typeof preemption === "object" ? preemption : {};
  const { graceSeconds = 15, intervalSeconds = 1, minimumRunSeconds = 0 } = given;
  const { roundPercent = 100, tolerancePercent = 0, reclaimPercent = 100, observeOnly = false } = given;
  const writer = link.channel.commands.flag(preemption !== false);
  for (const seconds of [graceSeconds, intervalSeconds, minimumRunSeconds]) writer.push(seconds * 1000);
  for (const percent of [roundPercent, tolerancePercent, reclaimPercent]) writer.push(percent / 100);
  writer.flag(observeOnly);
}

function writeHeartbeat(link: SchedulerLink, given: Required<Settings>["heartbeat"]): void {
  const writer = link.channel.commands.push(given.maxContainers ?? Infinity).push(given.maxOffSwitch ?? Infinity);
  writer.push(given.nodeLocalityDelay ?? 40).push(given.rackLocalityDelay ?? NONE);
  writer.flag(given.rackLocalityReset ?? true).flag(given.continueLooking ?? true);
}

export function applySettings(link: SchedulerLink, settings: Settings): Outcome<void> {
  const writer = link.beginQueueOp(QueueOp.Configure);
  const bitsAt = writer.push(0).length - 1;
  let bits = 0;
  const write = <T>(bit: Setting, value: T | undefined, send: (given: T) => unknown): void => {
    if (value === undefined) return;
    bits |= bit;
    send(value);
  };
  write(Setting.Queues, settings.queues, (queues) => writeQueues(link, queues));
  write(Setting.QueueOrder, settings.queueOrder, (order) => writer.flag(order === "priority"));
  write(Setting.Placement, settings.placement, (placement) => writer.push(PLACEMENTS.indexOf(placement)));
  write(Setting.Backfill, settings.backfill, (backfill) => writer.flag(backfill));
  write(Setting.HoldAfter, settings.holdAfterSeconds, (seconds) => writer.push(seconds * 1000));
  write(Setting.Preemption, settings.preemption, (preemption) => writePreemption(link, preemption));
  write(Setting.Calculator, settings.calculator, (calculator) => writer.push(CALCULATORS.indexOf(calculator)));
  write(Setting.MinimumAllocation, settings.minimumAllocation, (amounts) => writeAmounts(link, amounts));
  write(Setting.MaximumAllocation, settings.maximumAllocation, (amounts) => writeAmounts(link, amounts));
  write(Setting.MaxApplications, settings.maxApplications, (count) => writer.push(count));
  write(Setting.MaxPriority, settings.maxPriority, (priority) => writer.push(priority));
  write(Setting.SharedPartitions, settings.sharedPartitions, (labels) =>
    writer.list(labels.map((each) => link.partition(each))),
  );
  write(Setting.Heartbeat, settings.heartbeat, (heartbeat) => writeHeartbeat(link, heartbeat));
  write(Setting.HoldLimit, settings.holdLimitSeconds, (seconds) => writer.push(seconds * 1000));
  writer.set(bitsAt, bits);
  writer.end();
  return link.channel.call((results) => {
    expectOk(link, results, {});
    link.settings = { ...link.settings, ...settings };
  });
}

export function configure(link: SchedulerLink, options: unknown): Outcome<void> {
  return applySettings(link, checkSettings(options));
}

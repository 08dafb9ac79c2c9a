import { checkRecord, limitExceeded, show } from "../../engine/checks.js";
import { FairlotError, at } from "../../engine/errors.js";
import { createSchedulerSync } from "../../engine/scheduler/create.js";
import type { SchedulerSettings } from "../../engine/scheduler/option-types.js";
import { QUEUE_CHECKS, type Queues as CheckedQueues, checkQueues } from "../../engine/scheduler/queue-checks.js";
import { DEFAULTS, checkSettings } from "../../engine/scheduler/settings.js";
import { namesIn, omit } from "../schema.js";
import { ACCESS_CHECKS, accessByLeaf } from "./queue-access.js";
import type { ClusterQueue } from "./types.js";

type Queues = Readonly<Record<string, ClusterQueue>>;

/** All of the scheduler's settings and the queues' access, as plain data. */
export interface Policy extends SchedulerSettings {
  queues: Queues;
}

const MOST_BYTES = 1024 * 1024;

/** For settings that others may yet amend. It tries them, before anything is touched. */
export function checkPartOfPolicy(settings: unknown): Policy {
  const { queues = DEFAULTS.queues, ...rest } = checkRecord("the options", settings);
  const checked = at("queues", () => checkQueues(queues, { ...QUEUE_CHECKS, ...ACCESS_CHECKS }));
  at("queues", () => checkFixed(checked));
  const policy = { ...DEFAULTS, ...checkSettings(rest), queues: checked } as Policy;
  createSchedulerSync({ ...schedulerSettingsOf(policy), onWarning: () => undefined }).close();
  return policy;
}

/** A cluster keeps access, jobs and usage by the dotted paths of leaves that it knows beforehand. */
function checkFixed(siblings: CheckedQueues): void {
  for (const [name, { template, queues = {} }] of Object.entries(siblings)) {
    if (name.includes(".")) {
      const message = `the queue name ${show(name)} has a dot, which a cluster's cannot; nest queues with queues`;
      throw new FairlotError("INVALID_QUEUE", message, { path: [name] });
    }
    if (template) {
      const message = `queue ${show(name)} has a template, which a cluster's cannot; name its sub-queues in queues`;
      throw new FairlotError("INVALID_QUEUE", message, { path: [name, "template"] });
    }
    at(name, () => at("queues", () => checkFixed(queues)));
  }
}

export function checkPolicy(settings: unknown): Policy {
  const policy = checkPartOfPolicy(settings);
  if (policy.calculator === "memory") {
    const message = 'calculator: "memory" would give agents more cpus than they have; use "dominant" or "exact"';
    throw new FairlotError("INVALID_CONFIGURATION", message, { path: ["calculator"] });
  }
  if (Buffer.byteLength(JSON.stringify(policy)) > MOST_BYTES) {
    limitExceeded(`a cluster's settings may have ${MOST_BYTES} bytes as JSON`, { limit: MOST_BYTES });
  }
  return policy;
}

export function schedulerSettingsOf(policy: Policy): SchedulerSettings {
  return { ...policy, queues: withoutAccess(policy.queues) };
}

function withoutAccess(siblings: Queues): Queues {
  const entries = Object.entries(siblings).map(([name, queue]): [string, ClusterQueue] => [
    name,
    { ...omit(queue, namesIn(ACCESS_CHECKS)), queues: queue.queues && withoutAccess(queue.queues) },
  ]);
  return Object.fromEntries(entries);
}

/** JSON has written each Infinity as null. */
export function readPolicy(stored: object = {}): Policy {
  const settings = JSON.parse(JSON.stringify(stored), (_, value: unknown) => value ?? Infinity) as SchedulerSettings;
  return { ...DEFAULTS, ...settings };
}

/** Their whole paths. */
export function leavesOf({ queues }: Policy): Set<string> {
  return new Set(accessByLeaf(queues).keys());
}

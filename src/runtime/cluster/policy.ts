import { limitExceeded } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { createSchedulerSync } from "../../engine/scheduler/create.js";
import type { QueueOptions, SchedulerSettings } from "../../engine/scheduler/option-types.js";
import { DEFAULTS, checkSettings } from "../../engine/scheduler/settings.js";

type Queues = Readonly<Record<string, QueueOptions>>;

/** All of the scheduler's settings, as plain data. */
export type Policy = SchedulerSettings & { queues: Queues };

const MOST_BYTES = 1024 * 1024;

/** By trying them, before anything is touched. */
export function checkPolicy(settings: unknown): Policy {
  const policy = { ...DEFAULTS, ...checkSettings(settings) } as Policy;
  createSchedulerSync({ ...policy, onWarning: () => undefined }).close();
  if (policy.calculator === "memory") {
    const message = 'calculator: "memory" would give agents more cpus than they have; use "dominant" or "exact"';
    throw new FairlotError("INVALID_CONFIGURATION", message, { path: ["calculator"] });
  }
  if (Buffer.byteLength(JSON.stringify(policy)) > MOST_BYTES) {
    limitExceeded(`a cluster's settings may have ${MOST_BYTES} bytes as JSON`, { limit: MOST_BYTES });
  }
  return policy;
}

/** JSON has written each Infinity as null. */
export function readPolicy(stored: object = {}): Policy {
  const settings = JSON.parse(JSON.stringify(stored), (_, value: unknown) => value ?? Infinity) as SchedulerSettings;
  return { ...DEFAULTS, ...settings };
}

/** Their whole paths. */
export function leavesOf({ queues }: Policy): Set<string> {
  const pathsIn = (siblings: Queues, parent: string): string[] =>
    Object.entries(siblings).flatMap(([name, queue]) =>
      queue.queues ? pathsIn(queue.queues, `${parent}.${name}`) : `${parent}.${name}`,
    );
  return new Set(pathsIn(queues, "root"));
}

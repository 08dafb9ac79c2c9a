// What a cluster adds to a scheduler's queues: who may submit, at what priority, and for how long.
import { checkPositive, mismatch, show } from "../../engine/checks.js";
import { arrayOf, between } from "../../engine/fields.js";
import { checkPriority } from "../../engine/scheduler/queue-checks.js";
import { escapeName } from "../../engine/scheduler/queue-path.js";
import { checkName } from "./job-spec.js";
import type { ClusterQueue } from "./types.js";

/** A leaf's, with what it inherits. */
export interface QueueAccess {
  /** The leaf's whole path. */
  queue: string;
  /** Undefined for all. */
  members: ReadonlySet<string> | undefined;
  defaultPriority: number;
  maxUserPriority: number;
  maxUserGraceSeconds: number;
  defaultTimeoutSeconds: number;
  maxTimeoutSeconds: number;
}

/** A grace period holds off a timeout, a kill and preemption alike. */
const USER_GRACE_SECONDS = 300;

const checkMembers = arrayOf("a member", checkName);
const checkSeconds = (what: string, value: unknown): number =>
  value === Infinity ? value : checkPositive(what, value);

export const ACCESS_CHECKS = {
  members: (what: string, value: unknown) => (value === "*" ? value : checkMembers(what, value)),
  maxUserPriority: (what: string, value: unknown) => (value === Infinity ? value : checkPriority(what, value)),
  maxUserGraceSeconds: between(0, Infinity),
  defaultTimeoutSeconds: checkSeconds,
  maxTimeoutSeconds: checkSeconds,
};

/** By the leaves' whole paths. */
export function accessByLeaf(queues: ClusterQueue["queues"]): Map<string, QueueAccess> {
  const leaves = new Map<string, QueueAccess>();
  const visit = (queue: string, own: ClusterQueue, above: ClusterQueue, inherited: QueueAccess["members"]): void => {
    const all = { ...above, ...own };
    const members = own.members === undefined ? inherited : own.members === "*" ? undefined : new Set(own.members);
    for (const [name, child] of Object.entries(own.queues ?? {}))
      visit(`${queue}.${escapeName(name)}`, child, all, members);
    if (own.queues) return;
    const {
      defaultPriority = 0,
      maxUserPriority = defaultPriority,
      maxUserGraceSeconds = USER_GRACE_SECONDS,
      maxTimeoutSeconds = Infinity,
    } = all;
    const defaultTimeoutSeconds = Math.min(all.defaultTimeoutSeconds ?? Infinity, maxTimeoutSeconds);
    leaves.set(queue, {
      queue,
      members,
      defaultPriority,
      maxUserPriority,
      maxUserGraceSeconds,
      defaultTimeoutSeconds,
      maxTimeoutSeconds,
    });
  };
  visit("root", { queues }, {}, undefined);
  return leaves;
}

/** What a queue bounds for users. */
export interface Privileges {
  priority?: number | undefined;
  graceSeconds?: number | undefined;
}

/** Why a user who is no administrator may not have that job there, if that is so. */
export function whyForbidden(access: QueueAccess, user: string, job: Privileges): string | undefined {
  const { queue, members, maxUserPriority, maxUserGraceSeconds } = access;
  const { priority, graceSeconds = 0 } = job;
  if (members && !members.has(user)) return `${show(user)} is not among the members of queue ${show(queue)}`;
  if (graceSeconds > maxUserGraceSeconds) {
    return `only an administrator may give more than ${maxUserGraceSeconds} s of grace in queue ${show(queue)}`;
  }
  if (priority === undefined || priority <= maxUserPriority) return undefined;
  return `only an administrator may give a priority above ${maxUserPriority} in queue ${show(queue)}`;
}

/** Undefined stands for no timeout. */
export function checkTimeout({ queue, maxTimeoutSeconds: most }: QueueAccess, value = Infinity): void {
  if (value <= most) return;
  const details = { path: ["timeoutSeconds"], figures: { value, most } };
  mismatch("timeoutSeconds", `at most ${most} in queue ${show(queue)}`, value, details);
}

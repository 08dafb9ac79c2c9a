import { checkId } from "../checks.js";
import { asRead } from "../common/link.js";
import { checkEach, cut, joined } from "../common/many.js";
import { checkTaskResources } from "../common/task-resources.js";
import type { Losses } from "../common/types.js";
import { objectOf, selfNamed } from "../fields.js";
import * as wire from "../generated/allocator.js";
import type { Outcome } from "../kernel/channel.js";
import { invalidResources } from "../resources/kind.js";
import { checkRole, isSubRole } from "../resources/role.js";
import type { AllocatorLink } from "./link.js";
import type { Task } from "./types.js";

const checkTask = objectOf({
  taskId: { check: checkId, what: "a taskId", required: true },
  frameworkId: { check: checkId, what: "a frameworkId", required: true },
  role: { check: selfNamed(checkRole), required: true },
  agentId: { check: checkId, what: "an agentId", required: true },
  resources: { check: selfNamed(checkTaskResources), required: true },
});

/** So many ids fill a batch. */
const RELEASES_A_PART = 1024;

function checkTaskId(id: unknown): string {
  return checkId("a taskId", id);
}

export function release(link: AllocatorLink, taskId: unknown): Outcome<boolean> {
  return wire.release(link, { taskId: checkTaskId(taskId) }, asRead);
}

export function releaseMany(link: AllocatorLink, ids: unknown): Outcome<boolean[]> {
  const parts = cut(checkEach("taskIds", ids, checkTaskId), RELEASES_A_PART, () => 1);
  return joined(parts.map((taskIds) => wire.releaseMany(link, { taskIds }, asRead)));
}

export function adopt(link: AllocatorLink, spec: unknown): Outcome<Losses> {
  return enterTask(link, spec, true);
}

export function enterTask(link: AllocatorLink, spec: unknown, mustFit: boolean): Outcome<Losses> {
  const task = checkTask("a task", spec);
  for (const { kind } of task.resources) {
    if (kind.role === undefined || kind.role === task.role || isSubRole(task.role, kind.role)) continue;
    const message = `a task of role ${task.role} cannot hold ${kind.name} that is reserved to ${kind.role}`;
    invalidResources(message, { path: ["resources"] });
  }
  return wire.adopt(link, Object.assign(task, { mustFit }), asRead);
}

export function tasks(link: AllocatorLink): Outcome<Task[]> {
  return wire.listTasks(link, {}, asRead);
}

import { checkFields, checkId } from "../checks.js";
import { checkTaskResources } from "../common/task-resources.js";
import type { Losses } from "../common/types.js";
import type { Outcome } from "../kernel/channel.js";
import { NONE, Op } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import { invalidResources } from "../resources/kind.js";
import { checkRole, isSubRole } from "../resources/role.js";
import type { AllocatorLink } from "./link.js";
import { expectOk } from "../common/status.js";
import type { Task } from "./types.js";

const TASK_FIELDS = ["taskId", "frameworkId", "role", "agentId", "resources"] as const;

export function release(link: AllocatorLink, taskId: unknown): Outcome<boolean> {
  const slot = link.tasks.find(checkId("a taskId", taskId));
  link.begin(Op.Release).push(slot).end();
  return link.channel.call(readReleased, link);
}

function readReleased(results: Results, link: AllocatorLink): boolean {
  const slot = results.next();
  if (slot !== NONE) link.tasks.unclaim(slot);
  return slot !== NONE;
}

export function adopt(link: AllocatorLink, spec: unknown): Outcome<Losses> {
  return enterTask(link, Op.Adopt, spec);
}

export function enterTask(link: AllocatorLink, op: Op.Adopt | Op.RestoreTask, spec: unknown): Outcome<Losses> {
  const fields = checkFields("a task", spec, TASK_FIELDS);
  const taskId = checkId("a taskId", fields.taskId);
  const frameworkId = checkId("a frameworkId", fields.frameworkId);
  const agentId = checkId("an agentId", fields.agentId);
  const role = checkRole(fields.role);
  const wanted = checkTaskResources(fields.resources);
  for (const { kind } of wanted) {
    if (kind.role === undefined || kind.role === role || isSubRole(role, kind.role)) continue;
    invalidResources(`a task of role ${role} cannot hold ${kind.name} that is reserved to ${kind.role}`);
  }
  const slot = link.tasks.claim(taskId);
  const writer = link.begin(op).push(slot).push(link.frameworks.find(frameworkId));
  writer.push(link.symbols.role(role).id).push(link.agents.find(agentId));
  link.writeBundle(wanted);
  writer.end();
  return link.channel.call((results) => {
    expectOk(link, results, { taskId, frameworkId, agentId }, () => link.tasks.unclaim(slot));
    return link.readLosses(results);
  });
}

/** The result of ListTasks. */
export function readTasks(link: AllocatorLink, results: Results): Task[] {
  return results.list(() => ({ taskId: link.tasks.idAt(results.next()), ...link.readHeld(results) }));
}

export function tasks(link: AllocatorLink): Outcome<Task[]> {
  link.begin(Op.ListTasks).end();
  return link.channel.call((results) => readTasks(link, results));
}

import { checkId } from "../checks.js";
import { checkTaskResources } from "../common/task-resources.js";
import type { Losses } from "../common/types.js";
import { objectOf, selfNamed } from "../fields.js";
import type { Outcome } from "../kernel/channel.js";
import { NONE, Op } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import { invalidResources } from "../resources/kind.js";
import { checkRole, isSubRole } from "../resources/role.js";
import type { AllocatorLink } from "./link.js";
import { expectOk } from "../common/status.js";
import type { Task } from "./types.js";

const checkTask = objectOf({
  taskId: { check: checkId, what: "a taskId", required: true },
  frameworkId: { check: checkId, what: "a frameworkId", required: true },
  role: { check: selfNamed(checkRole), required: true },
  agentId: { check: checkId, what: "an agentId", required: true },
  resources: { check: selfNamed(checkTaskResources), required: true },
});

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
  const { taskId, frameworkId, role, agentId, resources: wanted } = checkTask("a task", spec);
  for (const { kind } of wanted) {
    if (kind.role === undefined || kind.role === role || isSubRole(role, kind.role)) continue;
    const message = `a task of role ${role} cannot hold ${kind.name} that is reserved to ${kind.role}`;
    invalidResources(message, { path: ["resources"] });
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

// The calls that change one queue.
import { checkLength, show } from "../checks.js";
import { FairlotError } from "../errors.js";
import * as wire from "../generated/scheduler.js";
import type { Outcome } from "../kernel/channel.js";
import type { QueueEdit } from "./in-force.js";
import type { SchedulerLink } from "./link.js";
import { type Queue, checkQueueAt, checkSiblings } from "./queue-checks.js";
import { ROOT, checkQueueName, escapeName, pathOf } from "./queue-path.js";
import { toSubtree } from "./queue-rules.js";

/** Returns its names from the top level down. */
function checkPath(value: unknown): string[] {
  const given = checkQueueName("a queue", value);
  const names = given[0] === ROOT ? given.slice(1) : given;
  const path = show(checkLength("a queue's path", pathOf(given)));
  if (names.length === 0) throw new FairlotError("INVALID_QUEUE", `${path} is the whole tree; use configure for that`);
  if (names.includes("")) throw new FairlotError("INVALID_QUEUE", `the path ${path} has an empty name`);
  return names;
}

/** The kernel only says that the siblings would be amiss. The check of a whole tree says how. */
function flawOfSiblings(link: SchedulerLink, edit: QueueEdit): FairlotError | undefined {
  const names = edit.names.slice(0, -1);
  const { queues = {} } = link.inForce.withEdit(edit).current;
  if (Object.keys(queues).length === 0) return new FairlotError("INVALID_QUEUE", "the last queue cannot be removed");
  const parent = names.reduce<Queue>((above, name) => above.queues?.[name] ?? {}, { queues });
  try {
    checkSiblings(pathOf([ROOT, ...names]), parent);
    return undefined;
  } catch (error) {
    if (error instanceof FairlotError) return error;
    throw error;
  }
}

function send(link: SchedulerLink, edit: QueueEdit): Outcome<void> {
  const parent = pathOf([ROOT, ...edit.names.slice(0, -1)]);
  const name = escapeName(edit.names.at(-1) ?? "");
  const path = `${parent}.${name}`;
  const queues = edit.queue ? toSubtree(link, path, name, edit.queue) : [];
  const command = { path, parent, queues, edit, findFlaw: () => flawOfSiblings(link, edit) };
  return wire.setQueue(link, command, () => {
    link.inForce = link.inForce.withEdit(edit);
  });
}

export function setQueue(link: SchedulerLink, path: unknown, options: unknown = {}): Outcome<void> {
  const names = checkPath(path);
  return send(link, { names, queue: checkQueueAt(names, options) });
}

export function removeQueue(link: SchedulerLink, path: unknown): Outcome<void> {
  return send(link, { names: checkPath(path), queue: undefined });
}

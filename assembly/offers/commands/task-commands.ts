import { NONE } from "../../../src/engine/kernel/constants";
import {
  AdoptCommand,
  DuplicateId,
  Insufficient,
  ReleaseCommand,
  ReleaseManyCommand,
  reject,
} from "../../generated/allocator";
import { MutableBundle } from "../../resources/mutable-bundle";
import { end, losses, openTask, tasks } from "../holdings";
import { findFree, hold } from "../ledger";
import { roles } from "../role";
import { knownAgent, knownFramework } from "./look-ups";

const besideTasks = new MutableBundle();

export function release(command: ReleaseCommand): void {
  command.reply(endIfLive(command.taskId));
}

export function releaseMany(command: ReleaseManyCommand): void {
  const slots = command.taskIds;
  for (let i = 0; i < slots.length; i++) slots[i] = endIfLive(slots[i]);
  command.reply(slots);
}

/** Returns the slot, or NONE if it has no task. */
function endIfLive(slot: i32): i32 {
  const task = tasks.find(slot);
  if (task === null) return NONE;
  end(task);
  return slot;
}

export function adopt(command: AdoptCommand): void {
  const framework = knownFramework(command.frameworkId);
  if (framework === null) return;
  const agent = knownAgent(command.agentId);
  if (agent === null) return;
  const wanted = command.resources;
  if (tasks.find(command.taskId) !== null) return reject(new DuplicateId());
  if (command.mustFit && !agent.free.contains(wanted)) {
    findFree(agent, besideTasks, false);
    if (!besideTasks.contains(wanted)) return reject(new Insufficient(wanted, besideTasks));
    losses.takeFromAgent(agent, false);
  }
  losses.replyTo(command);
  hold(openTask(command.taskId, agent, framework.join(roles.get(command.role)), wanted));
}

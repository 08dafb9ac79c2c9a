import { setTimeout as sleep } from "node:timers/promises";
import { signalProcess } from "../../../system/programs.js";
import type { Group } from "./group.js";
import type { Subsystem } from "./subsystem.js";

const LONGEST_FREEZE_MS = 1000;

/** Ending all of a task's processes, however they fork. */
export const freezer: Subsystem = { v1Controller: "freezer", prefersV2: true };

/** Sends SIGKILL to every process. Without `cgroup.kill` it freezes them first, so that none can fork meanwhile. */
export async function killAll(group: Group): Promise<void> {
  if (group.version === 2 && group.writeIfPresent("cgroup.kill", 1)) return;
  const canFreeze = setFrozen(group, true);
  try {
    const deadline = performance.now() + LONGEST_FREEZE_MS;
    while (canFreeze && isFreezing(group) && performance.now() < deadline) await sleep(1);
    for (const pid of group.pids()) signalProcess(pid, "SIGKILL");
  } finally {
    // On v1 nothing dies until then.
    setFrozen(group, false);
  }
}

function setFrozen(group: Group, isFrozen: boolean): boolean {
  if (group.version === 2) return group.writeIfPresent("cgroup.freeze", Number(isFrozen));
  return group.writeIfPresent("freezer.state", isFrozen ? "FROZEN" : "THAWED");
}

function isFreezing(group: Group): boolean {
  return group.version === 1
    ? group.read("freezer.state") === "FREEZING"
    : group.number("cgroup.events", "frozen") === 0;
}

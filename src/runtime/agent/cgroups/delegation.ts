// On v2 a cgroup cannot both hold processes and hand controllers down. So the agent moves to a leaf beneath the cgroup
// that it was started in, which works if nobody else is in there.
import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { codeOf, tolerating } from "../../../system/failures.js";
import { Group } from "./group.js";

const LEAF = "fairlot-self";

/** The cgroup that this process has moved out of, and what it has enabled there since. */
let left: { base: Group; enabled: string[] } | undefined;

/** The cgroup to work beneath. That of a process in the leaf, such as an agent's child, is the one above. */
export function baseOf(own: string): Group {
  return new Group(basename(own) === LEAF ? dirname(own) : own, 2);
}

export function delegate(base: Group, controller: string): void {
  if (base.words("cgroup.subtree_control").includes(controller)) return;
  if (!base.words("cgroup.controllers").includes(controller)) {
    throw new Error(`the controller ${controller} is not delegated to ${base.path}`);
  }
  // Only the root, which has no type, may keep its processes. Elsewhere, cpu and pids would make it a threaded one.
  if (existsSync(`${base.path}/cgroup.type`)) vacate(base);
  base.write("cgroup.subtree_control", `+${controller}`);
  if (left?.base.path === base.path) left.enabled.push(controller);
}

function vacate(base: Group): void {
  const pids = base.words("cgroup.procs").map(Number);
  if (pids.some((pid) => pid !== process.pid)) throw new Error(`other processes share the cgroup ${base.path}`);
  if (pids.length === 0) return;
  const leaf = base.child(LEAF);
  tolerating(["EEXIST"], () => mkdirSync(leaf.path));
  leaf.write("cgroup.procs", process.pid);
  left = { base, enabled: [] };
}

/** Undoes the move, unless there are other cgroups or processes that depend on it. */
export function moveBack(): void {
  if (!left) return;
  const { base, enabled } = left;
  const leaf = base.child(LEAF);
  if (base.childNames().length > 1 || leaf.pids().length > 1) return;
  left = undefined;
  try {
    for (const controller of enabled) base.write("cgroup.subtree_control", `-${controller}`);
    base.write("cgroup.procs", process.pid);
    leaf.removeIfEmpty();
  } catch (error) {
    if (codeOf(error) !== "EBUSY") throw error;
  }
}

// Finds out what cgroups can do here, by trying each subsystem beneath this process's own cgroup.
import { accessSync, constants, mkdirSync } from "node:fs";
import { messageOf, tolerating } from "../../../system/failures.js";
import { baseOf, delegate, moveBack } from "./delegation.js";
import { Group } from "./group.js";
import type { Hierarchy } from "./hierarchies.js";
import { FEATURES, type Feature, type Layout, type Root, SUBSYSTEMS } from "./layout.js";
import type { Limits, Subsystem } from "./subsystem.js";

const TRIAL: Limits = { cpus: 0.01, cpuQuota: true, memMiB: 64, maxProcesses: 1, deniedGpuMinors: [0] };

export interface SetUp {
  layout: Layout;
  /** Why each of the other features cannot be had. */
  causes: Map<Feature, string>;
}

/** Makes the agent's cgroups under that name, or takes those that are there. */
export function setUpCgroups(name: string, hierarchies: readonly Hierarchy[]): SetUp {
  const roots = new Map<Hierarchy, Root>();
  const causes = new Map<Feature, string>();
  for (const feature of FEATURES) {
    const subsystem = SUBSYSTEMS[feature];
    causes.set(feature, hierarchies.length === 0 ? "this system has no cgroups" : "its controller is not mounted");
    for (const hierarchy of candidatesFor(subsystem, hierarchies)) {
      const { version, mount, own } = hierarchy;
      const base = version === 2 ? baseOf(own) : new Group(own, 1);
      const root = roots.get(hierarchy) ?? { version, mount, path: base.child(name).path, features: [] };
      try {
        tryOut(subsystem, base, base.child(name));
      } catch (error) {
        causes.set(feature, messageOf(error));
        if (!roots.has(hierarchy)) tolerating(["EACCES", "EPERM", "EROFS"], () => base.child(name).removeIfEmpty());
        continue;
      }
      root.features.push(feature);
      roots.set(hierarchy, root);
      causes.delete(feature);
      break;
    }
  }
  return { layout: [...roots.values()], causes };
}

export function candidatesFor(subsystem: Subsystem, hierarchies: readonly Hierarchy[]): Hierarchy[] {
  const v1 = hierarchies.filter(({ controllers }) => controllers.includes(subsystem.v1Controller));
  const v2 = hierarchies.filter(({ version }) => version === 2);
  if (subsystem.prefersV2) return [...v2, ...v1];
  return v1.length > 0 ? v1 : v2;
}

function tryOut(subsystem: Subsystem, base: Group, root: Group): void {
  const controller = base.version === 2 ? subsystem.v2Controller : undefined;
  // On v2, moving a process needs this right in the cgroup above both places.
  if (base.version === 2) accessSync(`${base.path}/cgroup.procs`, constants.W_OK);
  if (controller !== undefined) delegate(base, controller);
  tolerating(["EEXIST"], () => mkdirSync(root.path));
  if (controller !== undefined) root.write("cgroup.subtree_control", `+${controller}`);
  const trial = root.child("trial");
  tolerating(["EEXIST"], () => mkdirSync(trial.path));
  try {
    subsystem.limit?.(trial, TRIAL);
  } finally {
    trial.removeIfEmpty();
  }
}

/** Removes the agent's cgroups, unless tasks still run in them. Returns whether they are gone. */
export function tearDown(layout: Layout): boolean {
  const areGone = layout.map(({ path, version }) => new Group(path, version).removeIfEmpty()).every(Boolean);
  moveBack();
  return areGone;
}

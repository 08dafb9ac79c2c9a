import { dirname } from "node:path";
import { Group } from "./group.js";
import type { Hierarchy } from "./hierarchies.js";
import { candidatesFor } from "./set-up.js";
import type { Subsystem } from "./subsystem.js";

/** The least that this process's cgroup, or any above it, allows of cpus or of MiB. Infinity if none has a limit. */
export function ownAllowance(subsystem: Subsystem, hierarchies: readonly Hierarchy[]): number {
  let least = Infinity;
  for (const { own, mount, version } of candidatesFor(subsystem, hierarchies)) {
    for (let path = own; ; path = dirname(path)) {
      least = Math.min(least, subsystem.allowance?.(new Group(path, version)) ?? Infinity);
      if (path === mount || path === "/") break;
    }
  }
  return least;
}

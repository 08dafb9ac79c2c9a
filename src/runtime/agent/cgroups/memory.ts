import type { Group } from "./group.js";
import { type Subsystem, clampWhole } from "./subsystem.js";

const MIB = 2 ** 20;
/** Hardly any program starts in less. */
export const LEAST_MEMORY_MIB = 32;

const FILES = {
  1: { limit: "memory.limit_in_bytes", used: "memory.usage_in_bytes", peak: "memory.max_usage_in_bytes" },
  2: { limit: "memory.max", used: "memory.current", peak: "memory.peak" },
};

export const memory: Subsystem = {
  v1Controller: "memory",
  v2Controller: "memory",

  limit(group, { memMiB }) {
    if (group.version === 2) group.writeIfPresent("memory.oom.group", 1);
    if (memMiB === 0) return;
    const bytes = clampWhole(memMiB * MIB, LEAST_MEMORY_MIB * MIB, Number.MAX_SAFE_INTEGER);
    group.write(FILES[group.version].limit, bytes);
    // Swap would let a task pass its limit.
    if (group.version === 2) group.writeIfPresent("memory.swap.max", 0);
    else if (!group.writeIfPresent("memory.memsw.limit_in_bytes", bytes)) group.writeIfPresent("memory.swappiness", 0);
  },

  usage: (group) => ({
    memoryMiB: group.number(FILES[group.version].used, undefined, MIB),
    peakMemoryMiB: group.number(FILES[group.version].peak, undefined, MIB),
    oomKills: oomKillsIn(group),
  }),

  allowance: (group) => group.number(FILES[group.version].limit, undefined, MIB),
};

export function oomKillsIn(group: Group): number | undefined {
  return group.number(group.version === 1 ? "memory.oom_control" : "memory.events", "oom_kill");
}

import type { Group } from "./group.js";
import { type Subsystem, clampWhole } from "./subsystem.js";

const MIB = 2 ** 20;
const PAGE = 4096;
const HUGE_PAGE = 2 * MIB;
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

  usage: (group) => ({ oomKills: oomKillsIn(group) }),

  allowance: (group) => group.number(FILES[group.version].limit, undefined, MIB),
};

export function oomKillsIn(group: Group): number | undefined {
  return group.number(group.version === 1 ? "memory.oom_control" : "memory.events", "oom_kill");
}

/** In MiB. */
export interface MemorySample {
  /** What the kernel cannot drop: anonymous and shared memory. */
  own: number;
  /** All else that the cgroup is charged for. */
  cache: number;
  /** Of both together. 0 on v2 before Linux 5.19. */
  kernelPeak: number;
  /** The most that page faults have brought in so far. */
  faulted: number;
}

export function sampleMemory(group: Group): MemorySample | undefined {
  const { version } = group;
  const used = (): number => group.number(FILES[version].used, undefined, MIB) ?? 0;
  const usedBefore = used();
  const words = group.words("memory.stat");
  if (words.length === 0) return undefined;
  const stat = (key: string): number => (words.includes(key) ? Number(words[words.indexOf(key) + 1]) / MIB : 0);
  const own = version === 1 ? stat("total_rss") + stat("total_shmem") : stat("anon") + stat("shmem");
  return {
    own,
    // The files are not read at one instant, and what the task takes or frees meanwhile is no cache.
    cache: Math.max(0, Math.min(usedBefore, used()) - own),
    kernelPeak: group.number(FILES[version].peak, undefined, MIB) ?? 0,
    faulted: stat(version === 1 ? "total_pgfault" : "pgfault") * PAGE + stat("thp_fault_alloc") * HUGE_PAGE,
  };
}

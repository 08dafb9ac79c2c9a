import type { Subsystem } from "./subsystem.js";

/** The cgroup is all that is needed: perf counts by its name. Every v2 cgroup has it, unless v1 has taken it. */
export const perfEvent: Subsystem = { v1Controller: "perf_event" };

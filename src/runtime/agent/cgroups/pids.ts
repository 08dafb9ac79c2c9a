import type { Subsystem } from "./subsystem.js";

/** The most that the kernel takes. */
const MOST_PROCESSES = 2 ** 22;

export const pids: Subsystem = {
  v1Controller: "pids",
  v2Controller: "pids",
  limit: (group, { maxProcesses }) => group.write("pids.max", maxProcesses > MOST_PROCESSES ? "max" : maxProcesses),
  usage: (group) => ({ processes: group.number("pids.current"), refusedForks: group.number("pids.events", "max") }),
};

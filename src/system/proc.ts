// What Linux tells in /proc.
import { readFileSync } from "node:fs";

export interface ProcessStat {
  isZombie: boolean;
  group: number;
  /** In ticks since the boot. */
  startTime: string;
}

/** Among the fields of /proc/PID/stat that follow the name, which may hold anything. */
const [STATE, GROUP, START_TIME] = [0, 2, 19];

/** Undefined if the process is gone or hidden, or there is no /proc. */
export function statOf(pid: number): ProcessStat | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { isZombie: fields[STATE] === "Z", group: Number(fields[GROUP]), startTime: fields[START_TIME] ?? "" };
  } catch {
    return undefined;
  }
}

/** It differs between machines, even clones of one, and after each reboot. Empty where the system has none. */
export function bootId(): string {
  try {
    return readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim();
  } catch {
    return "";
  }
}

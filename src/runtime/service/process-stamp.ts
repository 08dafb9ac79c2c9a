// Tells whether a process still runs. Any user can ask, and none can feign it, as one could by taking a file's lock.
import { codeOf } from "../../system/failures.js";
import { bootId, statOf } from "../../system/proc.js";

export interface ProcessStamp {
  pid: number;
  /** On Linux, the boot and the moment of its start, which tell it from a later process of that number. */
  start?: string | undefined;
}

export function ownStamp(): ProcessStamp {
  return { pid: process.pid, start: inspect(process.pid)?.start };
}

export function isRunning({ pid, start }: ProcessStamp): boolean {
  const found = inspect(pid);
  if (found) return !found.isZombie && found.start === start;
  // There may be no /proc, or it may hide other users' processes.
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

function inspect(pid: number): { start: string; isZombie: boolean } | undefined {
  const stat = statOf(pid);
  return stat && { start: `${bootId()}/${stat.startTime}`, isZombie: stat.isZombie };
}

// Room on a full disk, so that jobs can still be killed, and their ends recorded.
import { closeSync, openSync, statfsSync } from "node:fs";
import { show } from "../../../engine/checks.js";
import { cFunction } from "../../../system/libc.js";

/** SQLite's log needs 4 MiB, and grows only while the database cannot. The rest is for hundreds of commits. */
const RESERVE_BYTES = 12 * 2 ** 20;
const LEAST_FREE_BYTES = 2 ** 20;
const KEEP_SIZE = 1;
const FULL = "the disk is full; make room, or kill the job that fills it";

const fallocate = cFunction("int fallocate(int, int, int64_t, int64_t)");

/** Gives the log blocks beyond its end. Unlike the room of a file that is removed when needed, no task can take them. */
export function reserveRoom(databaseFile: string): void {
  if (process.platform !== "linux") return;
  let log: number | undefined;
  try {
    log = openSync(`${databaseFile}-wal`, "r+");
    fallocate(log, KEEP_SIZE, 0, RESERVE_BYTES);
  } catch {
    // The disk is full already, or its file system cannot do that. The store works without.
  } finally {
    if (log !== undefined) closeSync(log);
  }
}

/** Why nothing new is to be stored, which would use the reserve up. */
export function lackOfRoom(databaseFile: string): string | undefined {
  try {
    const { bavail, bfree, bsize, blocks } = statfsSync(databaseFile);
    if (blocks === 0 || (process.getuid?.() === 0 ? bfree : bavail) * bsize >= LEAST_FREE_BYTES) return undefined;
  } catch {
    // A write will tell what is wrong.
    return undefined;
  }
  return `cannot write to the job database ${show(databaseFile)}: ${FULL}`;
}

/** That problem ends by itself, and a trial write would only use the reserve up. */
export function isLackOfRoom(problem: string | undefined): boolean {
  return problem?.endsWith(FULL) ?? false;
}

// Locks that the system gives up when their last holder dies, however it dies.
import { closeSync, ftruncateSync, mkdirSync, openSync, readFileSync, realpathSync, writeSync } from "node:fs";
import { join } from "node:path";
import { show } from "../checks.js";
import { FairlotError } from "../errors.js";
import { messageOf, tolerating } from "./failures.js";
import { cFunction } from "./libc.js";

const flock = cFunction("int flock(int, int)");
const EXCLUSIVE_WITHOUT_WAITING = 2 | 4;

/** The lock lasts until this descriptor, and every copy that a child has inherited, is closed. */
export function tryLock(descriptor: number): boolean {
  const locked = tolerating(["EAGAIN", "EWOULDBLOCK"], () => {
    flock(descriptor, EXCLUSIVE_WITHOUT_WAITING);
    return true;
  });
  return locked ?? false;
}

export interface LockedDirectory {
  /** Absolute, without symbolic links. */
  path: string;
  unlock(): void;
}

/** Makes the directory if need be, and takes it for the only `owner` ("agent", say) that may use it. */
export function lockDirectory(directory: string, owner: string): LockedDirectory {
  const { path, file, descriptor } = openLockFile(directory, owner);
  try {
    if (!tryLock(descriptor)) {
      const holder = /^\d+/.exec(readFileSync(file, "utf8"))?.[0] ?? "unknown";
      const message = `another ${owner} (process ${holder}) is using ${show(path)}; stop it, or choose another workDir`;
      throw new FairlotError("WORK_DIR_IN_USE", message);
    }
    ftruncateSync(descriptor);
    // The number only serves the message above.
    tolerating(["ENOSPC", "EDQUOT"], () => writeSync(descriptor, `${process.pid}\n`));
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
  return { path, unlock: () => closeSync(descriptor) };
}

function openLockFile(directory: string, owner: string): { path: string; file: string; descriptor: number } {
  try {
    mkdirSync(directory, { recursive: true });
    const path = realpathSync(directory);
    const file = join(path, `${owner}.lock`);
    return { path, file, descriptor: openSync(file, "a", 0o600) };
  } catch (cause) {
    throw new FairlotError("STORAGE_FAILED", `cannot use ${show(directory)} as workDir: ${messageOf(cause)}`, {
      cause,
    });
  }
}

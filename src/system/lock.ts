// Locks that the system gives up when their last holder dies, however it dies.
import { closeSync, ftruncateSync, mkdirSync, openSync, readFileSync, realpathSync, writeSync } from "node:fs";
import { join } from "node:path";
import { show } from "../engine/checks.js";
import { FairlotError } from "../engine/errors.js";
import { codeOf, messageOf, tolerating } from "./failures.js";
import { cFunction } from "./libc.js";

const flock = cFunction("int flock(int, int)");
const EXCLUSIVE_WITHOUT_WAITING = 2 | 4;
const UNLOCK = 8;
const LONGEST_WAIT_MS = 3000;
const PAUSE_MS = 5;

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
    const deadline = performance.now() + LONGEST_WAIT_MS;
    while (!tryLock(descriptor)) {
      const holder = /^\d+/.exec(readFileSync(file, "utf8"))?.[0];
      // A child that a dead holder was just starting has a copy of the descriptor until its exec.
      if (holder === undefined || !isGone(Number(holder)) || performance.now() > deadline) {
        const problem = `another ${owner} (process ${holder ?? "unknown"}) is using ${show(path)}`;
        throw new FairlotError("WORK_DIR_IN_USE", `${problem}; stop it, or choose another workDir`);
      }
      pause();
    }
    ftruncateSync(descriptor);
    // The number is only a hint.
    tolerating(["ENOSPC", "EDQUOT"], () => writeSync(descriptor, `${process.pid}\n`));
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
  const unlock = (): void => {
    // Closing alone would leave the lock with any child that has yet to exec.
    flock(descriptor, UNLOCK);
    closeSync(descriptor);
  };
  return { path, unlock };
}

function isGone(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

function pause(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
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

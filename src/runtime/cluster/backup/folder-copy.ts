// All records of the embedded store, out and in.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { show } from "../../../engine/checks.js";
import { FairlotError } from "../../../engine/errors.js";
import { lockDirectory } from "../../../system/lock.js";
import { DATABASE_FILE } from "../records.js";
import { Database } from "../store/database.js";
import type { Change } from "../store/store.js";

/** One statement sees one state, and keeps no server from writing. */
export function readFolder(workDir: string): Change[] {
  const file = join(workDir, DATABASE_FILE);
  if (!existsSync(file)) {
    const hint = "give the server's --work-dir, or its --config or --etcd";
    throw new FairlotError("STORAGE_FAILED", `there is no job database ${show(file)}; ${hint}`);
  }
  const database = new Database(file, { isForReading: true });
  try {
    return database.list("");
  } finally {
    database.close();
  }
}

/** In one transaction, and only into a store that has nothing. */
export function fillFolder(workDir: string, records: readonly Change[]): void {
  const lock = lockDirectory(workDir, "cluster");
  try {
    const file = join(lock.path, DATABASE_FILE);
    if (existsSync(file) && readFolder(lock.path).length > 0) {
      const hint = `move ${DATABASE_FILE} and any ${DATABASE_FILE}-wal and -shm away, or choose another --work-dir`;
      throw new FairlotError("WORK_DIR_IN_USE", `${show(file)} has records, which a restore never replaces; ${hint}`);
    }
    const database = new Database(file);
    try {
      database.write(records);
    } finally {
      database.close();
    }
  } finally {
    lock.unlock();
  }
}

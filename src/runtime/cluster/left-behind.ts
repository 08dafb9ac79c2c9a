import { existsSync } from "node:fs";
import { join } from "node:path";
import { show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { DATABASE_FILE, keys, toRecordChange } from "./records.js";
import { storedJobsIn } from "./stored-jobs.js";

/** Jobs do not move from the embedded store to etcd. Their tasks would be killed as orphans, and the rest never run. */
export async function checkNoneLeftBehind(workDir: string): Promise<void> {
  const file = join(workDir, DATABASE_FILE);
  if (!existsSync(file)) return;
  const database = new (await import("./store/database.js")).Database(file, { isForReading: true });
  try {
    const [first, ...others] = storedJobsIn(database.list(keys.jobs).map(toRecordChange)).open;
    if (!first) return;
    const jobs = `${show(first.record.request.id)}${others.length > 0 ? ` and ${others.length} more` : ""}`;
    const problem = `${show(file)} has jobs that have not ended (${jobs}), and they cannot move to etcd`;
    const hint = "start without etcd until they end or are killed, or choose another workDir";
    throw new FairlotError("WORK_DIR_IN_USE", `${problem}; ${hint}`);
  } finally {
    database.close();
  }
}

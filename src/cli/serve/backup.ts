// `fairlot backup` and `fairlot restore`. They go to the store itself, so that no token gives its secrets away.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { readBackup, writeBackup } from "../../runtime/cluster/backup/backup-file.js";
import { countJobs, lasting, toRestore } from "../../runtime/cluster/backup/contents.js";
import { checkEtcdOptions } from "../../runtime/cluster/store/etcd/options.js";
import type { Change } from "../../runtime/cluster/store/store.js";
import { readServiceConfig } from "../../runtime/config/service-config.js";
import { readAddress } from "../../runtime/service/home.js";
import { openLog } from "../../runtime/service/log.js";
import { isRunning } from "../../runtime/service/process-stamp.js";
import { prepareWorkDir } from "../../runtime/service/work-dir.js";
import { tolerating } from "../../system/failures.js";
import { plural } from "../../wording/text.js";
import { tell } from "../remote/answer.js";
import { printable } from "../terminal.js";
import { type SharedFlags, etcdOptionsOf, workDirOf } from "./options.js";

interface Place {
  name: string;
  read: () => Promise<readonly Change[]> | readonly Change[];
  fill: (records: readonly Change[]) => Promise<void> | void;
}

export async function backupCommand(file: string, flags: SharedFlags): Promise<void> {
  const place = await placeOf(flags);
  const createdAt = Date.now();
  const records = lasting(await place.read());
  await writeBackup(file, { createdAt, records });
  tell(`Saved ${describe(records)} from ${place.name} to ${show(file)}.`);
  tell("It holds jobs' commands and variables, so keep it private.");
}

export async function restoreCommand(file: string, flags: SharedFlags): Promise<void> {
  const backup = await readBackup(file);
  const { records, held, heldBefore } = toRestore(backup.records);
  const place = await placeOf(flags);
  await place.fill(records);
  tell(`Restored ${describe(records)} to ${place.name}, as of ${new Date(backup.createdAt).toISOString()}.`);
  tell("Tokens that were revoked since then work again; see `fairlot token list`.");
  if (heldBefore.length > 0) tell(`These jobs were held already, and stay so: ${heldBefore.map(printable).join(" ")}`);
  if (held.length === 0) return;
  tell("These jobs were open then, and may have run since. They are held: `fairlot release` each that is to run,");
  tell("`fairlot finish` each that has succeeded, and `fairlot kill` the rest.");
  process.stdout.write(held.map((id) => `${printable(id)}\n`).join(""));
}

function describe(records: readonly Change[]): string {
  const { open, ended } = countJobs(records);
  return `${plural(open + ended, "job")} (${open} open)`;
}

/** The store that `fairlot serve` would use with the same flags. */
async function placeOf(flags: SharedFlags): Promise<Place> {
  const log = openLog();
  const config = flags.config === undefined ? undefined : await readServiceConfig(flags.config);
  // Nothing runs from the store here, and an open etcd is a reason more to save it.
  const etcd = await etcdOptionsOf(flags, config, log);
  if (etcd) {
    const settings = checkEtcdOptions(etcd);
    const { readPrefix, fillPrefix } = await import("../../runtime/cluster/backup/etcd-copy.js");
    const name = `the prefix ${show(settings.prefix)} in etcd`;
    return { name, read: () => readPrefix(settings), fill: (records) => fillPrefix(settings, records) };
  }
  const workDir = workDirOf(flags, config);
  checkNotOnEtcd(workDir);
  const { readFolder, fillFolder } = await import("../../runtime/cluster/backup/folder-copy.js");
  return {
    name: show(workDir),
    read: () => readFolder(workDir),
    fill(records) {
      prepareWorkDir(workDir, log);
      fillFolder(workDir, records);
    },
  };
}

/** A server that has moved to etcd leaves its old database behind, and no longer locks it. */
function checkNotOnEtcd(workDir: string): void {
  const server = readAddress(workDir);
  if (!server || !isRunning(server)) return;
  const holder = tolerating(["ENOENT"], () => readFileSync(join(workDir, "cluster.lock"), "utf8")) ?? "0";
  // It is empty if the disk was full.
  if (holder === "" || Number(holder) === server.pid) return;
  const message = `the server in ${show(workDir)} keeps its jobs in etcd; give its --config or --etcd`;
  throw new FairlotError("INVALID_ARGUMENT", message);
}

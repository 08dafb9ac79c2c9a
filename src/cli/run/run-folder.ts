import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryWorkDir } from "../../runtime/cluster/create.js";
import { startAgent } from "../../runtime/agent/index.js";
import { tolerating } from "../../system/failures.js";
import { lockDirectory } from "../../system/lock.js";
import { plural } from "../../wording/text.js";
import type { JobsFile } from "./jobs-file.js";

/** It is there for as long as a run may have tasks, and tells which jobs those are. */
const MARK = "unfinished";

/** The cluster's `workDir` for one run. */
export interface RunFolder {
  /** Absolute. */
  path: string;
  /** Call once all its jobs have ended, or never. */
  finish(): void;
  /** For a run that could not start. A folder with earlier work in it stays. */
  discard(): void;
}

/** Each run has a new folder, unless the last was cut off while it ran the same jobs. */
export async function openRunFolder(
  workDir: string | undefined,
  file: JobsFile,
  tell: (line: string) => void,
): Promise<RunFolder> {
  // Held until the process ends. A temporary one is laid out as any other, so that it can be named to take a run up.
  const { path: root } = lockDirectory(workDir ?? temporaryWorkDir(), "run");
  const digest = createHash("sha256")
    .update(JSON.stringify([file.settings, file.jobs]))
    .digest("hex");
  const count = readdirSync(root).reduce(
    (most, name) => Math.max(most, Number(/^run-(\d{1,9})$/.exec(name)?.[1] ?? 0)),
    0,
  );
  const last = join(root, `run-${count}`);
  const mark = tolerating(["ENOENT", "ENOTDIR"], () => readFileSync(join(last, MARK), "utf8"));
  if (mark === digest) {
    tell(`going on with ${last}, which was cut off`);
    return folderAt(last);
  }
  if (mark !== undefined) await stopLeftovers(last, tell);
  const path = join(root, `run-${count + 1}`);
  mkdirSync(path);
  // Whatever the umask, since tasks may run as another user.
  chmodSync(path, 0o711);
  writeFileSync(join(path, MARK), digest);
  return folderAt(path, workDir === undefined ? root : path);
}

/** `made` is the directory that this run has made, if any. */
function folderAt(path: string, made?: string): RunFolder {
  return {
    path,
    finish: () => rmSync(join(path, MARK), { force: true }),
    discard: () => (made === undefined ? undefined : rmSync(made, { recursive: true })),
  };
}

/** They hold cpus and GPUs that the new run would give out again. */
async function stopLeftovers(path: string, tell: (line: string) => void): Promise<void> {
  // It needs no GPUs, and must not prune that run's output.
  const options = { resources: "gpus:0", keepFinishedSeconds: Infinity, onWarning: () => undefined };
  const agent = await startAgent({ ...options, workDir: path });
  const running = agent.tasks().filter(({ state }) => state === "TASK_RUNNING").length;
  if (running > 0) tell(`stopping ${plural(running, "task")} of ${path}, which was cut off and had other jobs`);
  await agent.close({ kill: true });
  folderAt(path).finish();
}

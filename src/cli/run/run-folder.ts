import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryWorkDir } from "../../cluster/create.js";
import { startAgent } from "../../agent/index.js";
import { tolerating } from "../../system/failures.js";
import { lockDirectory } from "../../system/lock.js";
import { plural } from "../wording.js";
import type { JobsFile } from "./jobs-file.js";

/** It is there for as long as a run may have tasks, and tells which jobs those are. */
const MARK = "unfinished";

/** The cluster's `workDir` for one run. */
export interface RunFolder {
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
  if (workDir === undefined) return folderAt(temporaryWorkDir(), true);
  // Held until the process ends.
  const { path: root } = lockDirectory(workDir, "run");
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
    return folderAt(last, false);
  }
  if (mark !== undefined) await stopLeftovers(last, tell);
  const path = join(root, `run-${count + 1}`);
  mkdirSync(path, { mode: 0o711 });
  writeFileSync(join(path, MARK), digest);
  return folderAt(path, true);
}

function folderAt(path: string, isNew: boolean): RunFolder {
  return {
    path,
    finish: () => rmSync(join(path, MARK), { force: true }),
    discard: () => (isNew ? rmSync(path, { recursive: true }) : undefined),
  };
}

/** They hold cpus and GPUs that the new run would give out again. */
async function stopLeftovers(path: string, tell: (line: string) => void): Promise<void> {
  const agent = await startAgent({ workDir: path, onWarning: () => undefined });
  const running = agent.tasks().filter(({ state }) => state === "TASK_RUNNING").length;
  if (running > 0) tell(`stopping ${plural(running, "task")} of ${path}, which was cut off and had other jobs`);
  await agent.close({ kill: true });
  folderAt(path, false).finish();
}

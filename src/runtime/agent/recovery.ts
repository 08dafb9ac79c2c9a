// What earlier agents have left in a directory, and in their cgroups.
import type { Warning } from "../../engine/common/warning.js";
import { messageOf } from "../../system/failures.js";
import { TaskCgroups } from "./cgroups/task-cgroups.js";
import type { Launch } from "./journal.js";
import { TaskFiles } from "./task-files.js";
import type { TaskResult } from "./types.js";
import type { WorkDir } from "./work-dir.js";

const ORPHAN_DESTROY_MS = 30_000;

export interface Recovered {
  name: string;
  files: TaskFiles;
  cgroups: TaskCgroups;
  /** None if its agent died before that was recorded, in which case nothing was started. */
  launch: Launch | undefined;
  result: TaskResult | undefined;
}

export function findTasks(workDir: WorkDir): Recovered[] {
  return workDir.taskNames().map((name) => {
    const files = new TaskFiles(workDir.folderOf(name));
    const { launch, result } = files.journal.read();
    // The journals in a copy of a directory name the cgroups of the original.
    const layout = launch && !result && workDir.owns(launch.layout) ? launch.layout : [];
    return { name, files, cgroups: new TaskCgroups(layout, name), launch, result };
  });
}

/** Destroys the cgroups that no running task has, with whatever is in them. */
export async function removeOrphans(
  workDir: WorkDir,
  tasks: Recovered[],
  warn: (warning: Warning) => void,
): Promise<void> {
  const running = new Set(tasks.filter(({ launch, result }) => launch && !result).map(({ name }) => name));
  const destroy = async (cgroups: TaskCgroups): Promise<string | undefined> =>
    (await cgroups.destroy(ORPHAN_DESTROY_MS)) ? undefined : "SIGKILL does not end its processes";
  for (const layout of workDir.layouts) {
    for (const name of TaskCgroups.namesIn(layout)) {
      const problem = running.has(name) ? undefined : await destroy(new TaskCgroups(layout, name)).catch(messageOf);
      if (problem) warn({ code: "SUPERVISION_FAILED", message: `the orphaned cgroup ${name} stays: ${problem}` });
    }
  }
}

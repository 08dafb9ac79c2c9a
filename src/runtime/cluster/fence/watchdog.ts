// A program of its own, since its agent may hang or be dead. It pauses the agent's tasks while the deadline is past.
// Its arguments are the agent's directory and the name of its cgroups, and it inherits the lock that makes it the only one.
import { fstatSync, ftruncateSync, readdirSync } from "node:fs";
import { uptime } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tolerating } from "../../../system/failures.js";
import { TaskCgroups } from "../../agent/cgroups/task-cgroups.js";
import { Processes } from "../../agent/processes.js";
import { TaskFiles } from "../../agent/task-files.js";
import { readDeadline } from "./deadline.js";

const LOCK = 3;
/** It bounds how long tasks run after their machine has woken from a suspend that outlasted the deadline. */
const CHECK_MS = 50;
const SURVEY_SECONDS = 2;
/** A process may fork between the listing and the signal. */
const STOP_ROUNDS = 3;

const [workDir = "", cgroupName] = process.argv.slice(2);
const ended = new Set<string>();

function liveTasks(): Processes[] {
  const folder = join(workDir, "tasks");
  return (tolerating(["ENOENT"], () => readdirSync(folder)) ?? []).flatMap((name) => {
    if (ended.has(name)) return [];
    const { journal } = new TaskFiles(join(folder, name));
    const { launch, pid, result } = journal.read();
    if (result) ended.add(name);
    if (!launch || result) return [];
    // The journals in a copy of a directory name the cgroups of the original.
    const layout = launch.layout.filter(({ path }) => basename(path) === cgroupName);
    const processes = new Processes(new TaskCgroups(layout, name));
    const hasWrapper = journal.isWrapperAlive;
    if (hasWrapper) processes.noteWrapper(pid);
    return hasWrapper || processes.areAlive ? [processes] : [];
  });
}

async function watch(): Promise<void> {
  // The lock's size tells a successor, and takes no room on the disk.
  let isPaused = fstatSync(LOCK).size > 0;
  let [isLeaving, surveyAt] = [false, 0];
  // Whoever stops all of a service's processes stops its tasks too, and this must be the last to go.
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => (isLeaving = true));
  let tasks: Processes[] = [];
  for (;;) {
    await sleep(CHECK_MS);
    const deadline = readDeadline(workDir);
    // The directory has been removed, so no agent can ever let them go on.
    if (!deadline && isPaused) for (const task of tasks) task.signal("SIGKILL");
    if (!deadline) return;
    const now = uptime();
    const isDue = now >= deadline.pauseAt;
    // It looks ahead of time, so that a week of ended tasks does not delay the pause.
    const shouldSurvey = (isLeaving || now >= deadline.heldUntil) && now >= surveyAt;
    if (isDue === isPaused && !shouldSurvey) continue;
    surveyAt = now + SURVEY_SECONDS;
    tasks = liveTasks();
    if (isDue) {
      ftruncateSync(LOCK, 1);
      for (let round = 0; round < STOP_ROUNDS; round++) for (const task of tasks) task.signal("SIGSTOP");
    } else if (isPaused) {
      for (const task of tasks) task.signal("SIGCONT");
      ftruncateSync(LOCK, 0);
    }
    isPaused = isDue;
    if (tasks.length === 0 && (isDue || isLeaving)) return;
  }
}

process.title = "fairlot-watchdog";
await watch();

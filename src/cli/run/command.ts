import { killAllTasksNow } from "../../runtime/agent/start.js";
import { type Cluster, type ClusterOptions, createCluster, type Job } from "../../runtime/cluster/index.js";
import { blame } from "../../files/input-error.js";
import { FairlotError, type Warning } from "../../index.js";
import { Interruption } from "../signals.js";
import { type CommandResult, printableJson } from "../terminal.js";
import { UnschedulableJobs } from "./unschedulable.js";
import { type JobsFile, readJobsFile } from "./jobs-file.js";
import { type JobReport, isSkipped, reportOf } from "./outcome.js";
import { ProgressDisplay } from "./progress.js";
import { openRunFolder, type RunFolder } from "./run-folder.js";
import { Screen } from "../screen.js";
import { formatSummary } from "./summary.js";

export interface RunFlags {
  workDir?: string;
  json?: boolean;
}

export async function runCommand(path: string, flags: RunFlags): Promise<CommandResult> {
  const screen = new Screen();
  // Node's own printing of a warning would break the status line.
  process.removeAllListeners("warning").on("warning", (warning) => screen.warn(warning));
  const file = await readJobsFile(path);
  const interruption = new Interruption(killAllTasksNow);
  try {
    const folder = await openRunFolder(flags.workDir, file, screen.tell);
    const startedAt = performance.now();
    const jobs = await runJobs(file, folder, screen, interruption);
    folder.finish();
    const summary = { workDir: folder.path, signal: interruption.signal, jobs };
    return {
      output: flags.json
        ? `${printableJson(summary)}\n`
        : formatSummary(summary, (performance.now() - startedAt) / 1000),
      status: interruption.status ?? Number(jobs.some((job) => job.state !== "JOB_FINISHED" && !isSkipped(job))),
    };
  } finally {
    interruption.close();
  }
}

/** However it ends, nothing runs afterwards. */
async function runJobs(
  file: JobsFile,
  folder: RunFolder,
  screen: Screen,
  interruption: Interruption,
): Promise<JobReport[]> {
  const unschedulable = new UnschedulableJobs();
  const outcome = (job: Job): JobReport => reportOf(job, unschedulable.causes.get(job));
  const progress = new ProgressDisplay(screen, outcome);
  const onChange = (job: Job): void => {
    progress.noteChange(job);
    unschedulable.noteChange();
  };
  // Here a job that never fits fails instead of waiting, and that is told. So is the taking up of an earlier run.
  const onWarning = (warning: Warning): void =>
    ["JOB_NEVER_FITS", "JOB_EXISTS"].includes(warning.code) ? undefined : screen.warn(warning);
  const cluster = await openCluster(file, folder, { onChange, onWarning });
  screen.tell(`output goes to ${folder.path}`);
  let jobs = cluster.jobs();
  try {
    // In one turn, so that the scheduler sees them all before it places any.
    if (!interruption.signal) jobs = await Promise.all(file.jobs.map((job) => cluster.submit(job)));
    jobs.forEach(onChange);
    const ended = Promise.all(jobs.map((job) => job.finished));
    await Promise.race([ended, interruption.happened, unschedulable.watch(jobs)]);
    progress.flush();
    if (interruption.signal) {
      screen.tell(`${interruption.signal}: stopping the jobs, each within its grace period; Ctrl-C now kills them`);
    }
  } finally {
    unschedulable.close();
    await cluster.close({ kill: true }).finally(() => progress.close());
  }
  return jobs.map(outcome);
}

async function openCluster(file: JobsFile, folder: RunFolder, handlers: ClusterOptions): Promise<Cluster> {
  const { settings, agent, agentPlace } = file;
  try {
    // The summary needs every job, however long the run takes.
    return await createCluster({
      ...settings,
      ...handlers,
      agent,
      workDir: folder.path,
      keepFinishedSeconds: Infinity,
    });
  } catch (error) {
    folder.discard();
    const isAboutFolder = error instanceof FairlotError && ["STORAGE_FAILED", "WORK_DIR_IN_USE"].includes(error.code);
    throw isAboutFolder ? error : blame(error, agentPlace);
  }
}

import { dirname, relative } from "node:path";
import type { Attempt, JobTask } from "../../runtime/cluster/index.js";
import { lastLines } from "../last-lines.js";
import { table } from "../table.js";
import { printable } from "../terminal.js";
import { queueName, stateName } from "../../wording/jobs.js";
import { formatDuration, formatSize, plural } from "../../wording/text.js";
import { hasFailed, isSkipped, type JobReport, stateWord, taskName } from "./outcome.js";

const MOST_ROWS_PER_JOB = 10;
const MOST_FAILURES_PER_JOB = 3;

/** The other reasons come with an exit code that says more. */
const REASONS: Partial<Record<NonNullable<Attempt["reason"]>, string>> = {
  REASON_COMMAND_NOT_FOUND: "cannot be run",
  REASON_CONTAINER_LIMITATION_MEMORY: "out of memory",
  REASON_TIMEOUT: "time limit",
  REASON_KILLED: "stopped",
  REASON_INSUFFICIENT_RESOURCES: "cannot be placed",
  REASON_PREEMPTED: "preempted",
  REASON_GANG_STOPPED: "gang stopped",
  REASON_NO_EXIT_STATUS: "lost",
};

export interface Summary {
  workDir: string;
  signal: NodeJS.Signals | undefined;
  jobs: JobReport[];
}

export function formatSummary({ workDir, signal, jobs }: Summary, seconds: number): string {
  const titles = ["job", "queue", "state", "result", "time", "peak memory", "output"];
  const rows = jobs.flatMap((job) => rowsOf(job, workDir));
  const counts = ["finished", "failed", "killed", "skipped"].flatMap((word) => {
    const count = jobs.filter((job) => (isSkipped(job) ? "skipped" : stateName(job.state)) === word).length;
    return count > 0 ? [`${count} ${word}`] : [];
  });
  const lastLine = `${plural(jobs.length, "job")} in ${formatDuration(seconds)}: ${counts.join(", ") || "none started"}.`;
  const sections = [
    table(titles, ["l", "l", "l", "l", "r", "r", "l"], rows),
    printable(`Each output folder has stdout and stderr, and is in ${workDir}`),
    ...jobs.flatMap(failuresOf),
    signal ? `Stopped by ${signal}. ${lastLine}` : lastLine,
  ];
  return `${sections.join("\n\n")}\n`;
}

/** The tasks of a job that was never placed are all alike, so one stands for them. */
function distinctTasks({ tasks }: JobReport): JobTask[] {
  return tasks.every(({ agentId, attempt }) => agentId === undefined && attempt === 1) ? tasks.slice(0, 1) : tasks;
}

function rowsOf(job: JobReport, workDir: string): string[][] {
  const { id, queue } = job;
  const tasks = distinctTasks(job);
  const failedFirst = tasks.toSorted((a, b) => Number(hasFailed(b)) - Number(hasFailed(a)));
  const shown = failedFirst.slice(0, MOST_ROWS_PER_JOB).sort((a, b) => a.index - b.index);
  const rest = failedFirst.slice(MOST_ROWS_PER_JOB);
  const leaf = queueName(queue);
  const rows = shown.map((task) => [
    ...[taskName(id, tasks.length, task.index), leaf, isSkipped(job) ? "skipped" : stateWord(task), resultOf(task)],
    task.usage ? formatDuration(task.usage.wallSeconds) : "-",
    task.usage?.peakMemoryMiB === undefined ? "-" : formatSize(Math.ceil(task.usage.peakMemoryMiB)),
    task.stdoutPath === undefined ? "-" : relative(workDir, dirname(task.stdoutPath)),
  ]);
  const others = [...new Set(rest.map(stateWord))].map((word) => {
    const count = rest.filter((task) => stateWord(task) === word).length;
    return [`${id}: ${count} more`, leaf, word];
  });
  return [...rows, ...others];
}

function resultOf({ reason, exitCode, startedAt, attempt }: JobTask): string {
  const wasWaiting = reason === "REASON_KILLED" && startedAt === undefined;
  const plain = exitCode === undefined || reason === "REASON_LAUNCH_FAILED" ? "not started" : `exit ${exitCode}`;
  return `${(reason && !wasWaiting && REASONS[reason]) || plain}${attempt > 1 ? `, attempt ${attempt}` : ""}`;
}

function failuresOf(job: JobReport): string[] {
  const tasks = distinctTasks(job);
  const failed = tasks.filter(hasFailed).slice(0, MOST_FAILURES_PER_JOB);
  return failed.map(({ index, message = "", stderrPath }) => {
    const lines = lastLines(stderrPath).map((line) => `    ${line}`);
    const heading = lines.length > 0 ? [`  the end of ${stderrPath ?? ""}:`] : [];
    return [`${taskName(job.id, tasks.length, index)} failed: ${message}`, ...heading, ...lines]
      .map(printable)
      .join("\n");
  });
}

import { formatAge, formatCommand, formatNeeds, formatResult, formatSpan } from "../../wording/jobs.js";
import { formatTaskStates, queueName, stateName } from "../../wording/jobs.js";
import type { JobView, JobList, TaskView } from "../../runtime/service/api.js";
import { table } from "../table.js";
import type { CommandResult } from "../terminal.js";
import { formatSize, plural } from "../../wording/text.js";
import { type JsonFlag, lines, present } from "./answer.js";
import type { Client } from "./client.js";

const COMMAND_WIDTH = 40;
const MOST_TASK_ROWS = 50;
const FAILURES = ["TASK_FAILED", "TASK_ERROR", "TASK_LOST"];

interface JobsFlags extends JsonFlag {
  state?: string[];
  queue?: string;
  user?: string;
  limit?: number;
  offset?: number;
}

export async function jobsCommand(client: Client, id: string | undefined, flags: JobsFlags): Promise<CommandResult> {
  const { state, queue, user, limit, offset } = flags;
  const query = { state: state?.join(), queue, user, limit, offset };
  const [filter] = Object.entries(query).find(([, value]) => value !== undefined) ?? [];
  if (id === undefined) {
    const list = await client.json<JobList>({ path: ["jobs"], query });
    const whenEmpty = filter ? "No job matches." : "There are no jobs.";
    return present(list, flags, () => (list.total > 0 ? describeList(list, offset) : [whenEmpty]));
  }
  if (filter) throw new Error(`--${filter} is for the list of jobs; leave it out, or the job's id`);
  const job = await client.json<JobView>({ path: ["jobs", id] });
  return present(job, flags, () => describeJob(job));
}

function describeList({ jobs, total }: JobList, offset = 0): string[] {
  const titles = ["job", "state", "queue", "user", "each task", "tasks", "submitted", "command"];
  const rows = jobs.map((job) => [
    ...[job.id, stateName(job.state), queueName(job.queue), job.user, formatNeeds(job)],
    ...[formatTaskStates(job.taskStates), formatAge(job), job.command ? shorten(formatCommand(job.command)) : "-"],
  ]);
  const next = offset + jobs.length;
  const more = next < total ? `; --offset ${next} shows the next` : "";
  return [table(titles, [], rows), jobs.length < total ? `${jobs.length} of ${plural(total, "job")}${more}.` : ""];
}

function shorten(text: string): string {
  const characters = Array.from(text);
  return characters.length > COMMAND_WIDTH ? `${characters.slice(0, COMMAND_WIDTH - 1).join("")}…` : text;
}

function describeJob(job: JobView): string[] {
  const { command, message, tasks } = job;
  const facts = {
    job: job.id,
    state: `${stateName(job.state)}${message === undefined ? "" : `: ${message}`}`,
    command: command && formatCommand(command),
    queue: queueName(job.queue),
    user: job.user,
    "each task": formatNeeds(job),
    [job.gang ? "gang" : "tasks"]: formatTaskStates(job.taskStates),
    submitted: `${new Date(job.submittedAt).toISOString()}, ${formatAge(job)}`,
  };
  const hasFailed = ({ state }: TaskView): number => Number(FAILURES.includes(state));
  const shown = tasks.toSorted((a, b) => hasFailed(b) - hasFailed(a)).slice(0, MOST_TASK_ROWS);
  const titles = ["task", "state", "agent", "attempt", "time", "peak memory", "result"];
  return [
    lines(...Object.entries(facts).flatMap(([name, value]) => (value ? `${name.padEnd(11)}${value}` : []))),
    table(titles, ["r", "l", "l", "r", "r", "r", "l"], shown.sort((a, b) => a.index - b.index).map(taskRow)),
    tasks.length > shown.length ? `${shown.length} of ${tasks.length} tasks, failures first; --json has all.` : "",
  ];
}

function taskRow(task: TaskView): string[] {
  const peak = task.usage?.peakMemoryMiB;
  return [
    ...[String(task.index), stateName(task.state), task.agentId ?? "-", String(task.attempt)],
    formatSpan(task.startedAt, task.finishedAt),
    peak === undefined ? "-" : formatSize(Math.ceil(peak)),
    formatResult(task) || "-",
  ];
}

import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { formatAge, hasEnded, stateName } from "../../wording/jobs.js";
import type { Caller, JobView, Status, Submission, Submitted, Why } from "../../runtime/service/api.js";
import { type CommandResult, printable } from "../terminal.js";
import { type JsonFlag, present, tell } from "./answer.js";
import type { Client } from "./client.js";
import { dryRun } from "./dry-run.js";
import { type JobFlags, jobSpecOf } from "./job-spec.js";
import { isTransient } from "./remote-error.js";
import { surroundingsFor } from "./surroundings.js";

/** Long enough for a server's restart, or an election within etcd. */
const REPEAT_SECONDS = 10;
const PAUSE_MS = 500;
/** Below the idle limit of common proxies. */
const WAIT_SECONDS = 25;
const WHY_SECONDS = 3;
const KILLED_STATUS = 128 + constants.signals.SIGTERM;

interface SubmitFlags extends JobFlags, JsonFlag {
  wait?: boolean;
  clean?: boolean;
  dryRun?: boolean;
}

export async function submitCommand(client: Client, command: string[], flags: SubmitFlags): Promise<CommandResult> {
  const spec = jobSpecOf(command, flags);
  const surroundings = flags.clean ? undefined : surroundingsFor(spec, await callerOf(client));
  if (flags.dryRun) return dryRun(client, { ...spec, surroundings }, flags);
  const submitted = await submit(client, { ...spec, surroundings });
  if (!flags.json) process.stdout.write(`${printable(submitted.id)}\n`);
  // Under a new id, it can only have been this command's own first try.
  if (submitted.existed && flags.id !== undefined) tell(describeExisting(submitted));
  await warnIfUnschedulable(client, submitted);
  if (!flags.wait && !submitted.existed && submitted.state === "JOB_KILLED" && submitted.message) {
    tell(`warning: ${submitted.message}`);
  }
  if (!flags.wait) return present(submitted, flags, () => []);
  const job = await waitForEnd(client, submitted);
  const { id, state, message } = job;
  if (state !== "JOB_FINISHED") tell(`${id} ${stateName(state)}${message === undefined ? "" : `: ${message}`}`);
  return present({ ...job, existed: submitted.existed }, flags, () => [], exitStatusOf(job));
}

async function callerOf(client: Client): Promise<Caller> {
  let deadline: number | undefined;
  for (;;) {
    try {
      return (await client.json<Status>({ path: ["status"] })).caller;
    } catch (error) {
      if (!isTransient(error) || (error.kind !== "unsure" && deadline === undefined)) throw error;
      if (performance.now() > (deadline ??= performance.now() + 1000 * REPEAT_SECONDS)) throw error;
      await sleep(PAUSE_MS);
    }
  }
}

function describeExisting(job: JobView): string {
  const history = `${job.id} was submitted ${formatAge(job)}, and its state is ${stateName(job.state)}`;
  return `warning: nothing new was submitted: ${history}. To run it again, use --name in the place of --id`;
}

async function submit(client: Client, spec: Submission & { id: string }): Promise<Submitted> {
  let deadline: number | undefined;
  let mayBeStored = false;
  for (;;) {
    try {
      return await client.json<Submitted>({ method: "POST", path: ["jobs"], body: spec });
    } catch (cause) {
      if (!isTransient(cause)) throw cause;
      mayBeStored ||= cause.kind === "unsure";
      // Without a sign of any server, repeating would only delay the news.
      if (!mayBeStored) throw cause;
      if (deadline === undefined) tell(`warning: ${cause.message}; trying again for ${REPEAT_SECONDS} seconds`);
      deadline ??= performance.now() + 1000 * REPEAT_SECONDS;
      if (performance.now() > deadline) {
        const hint = `The job may have been stored: repeat the command with --id ${spec.id}, and it runs only once`;
        throw new Error(`${cause.message}. ${hint}`, { cause });
      }
      await sleep(PAUSE_MS);
    }
  }
}

/** The job is stored, so a failure to ask must not look like a failure to submit. */
async function warnIfUnschedulable(client: Client, { id, state }: JobView): Promise<void> {
  if (state !== "JOB_PENDING") return;
  const why = await client.json<Why>({ path: ["jobs", id, "why"], silenceSeconds: WHY_SECONDS }).catch(() => undefined);
  const reason = why?.reasons.find(({ code }) => /^(NEVER_FITS|NO_AGENTS|PARTITION_INACCESSIBLE)/.test(code));
  if (reason) tell(`warning: ${reason.message}. It waits until the cluster changes, or for \`fairlot kill ${id}\``);
}

/** The job outlives its server, so this waits for as long as the server is away. */
async function waitForEnd(client: Client, submitted: JobView): Promise<JobView> {
  const { id } = submitted;
  const request = { path: ["jobs", id], query: { waitSeconds: WAIT_SECONDS }, silenceSeconds: 2 * WAIT_SECONDS };
  process.once("SIGINT", () => {
    tell(`${id} goes on; stop it with \`fairlot kill ${id}\``);
    process.kill(process.pid, "SIGINT");
  });
  let job = submitted;
  let isCutOff = false;
  while (!hasEnded(job)) {
    try {
      job = await client.json<JobView>(request);
      isCutOff = false;
    } catch (error) {
      if (!isTransient(error)) throw error;
      if (!isCutOff) tell(`warning: the server is away; still waiting for ${id}`);
      isCutOff = true;
    }
    if (!hasEnded(job)) await sleep(PAUSE_MS);
  }
  return job;
}

function exitStatusOf({ state, tasks }: JobView): number {
  if (state === "JOB_FINISHED") return 0;
  if (state === "JOB_KILLED") return KILLED_STATUS;
  return tasks.find((task) => task.state !== "TASK_KILLED" && task.exitCode)?.exitCode ?? 1;
}

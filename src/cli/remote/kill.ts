import { hasEnded, stateName } from "../../wording/jobs.js";
import type { JobSummary } from "../../runtime/service/api.js";
import type { CommandResult } from "../terminal.js";
import type { JsonFlag } from "./answer.js";
import type { Client } from "./client.js";
import { postForEach } from "./post-for-each.js";

export function killCommand(
  client: Client,
  ids: string[],
  flags: JsonFlag & { task?: number; now?: boolean },
): Promise<CommandResult> {
  const { task, now } = flags;
  const path = task === undefined ? ["kill"] : ["tasks", String(task), "kill"];
  return postForEach(client, ids, { path, query: { now } }, flags, (job) => describe(job, task));
}

function describe(job: JobSummary, task: number | undefined): string {
  if (!hasEnded(job))
    return task === undefined ? `${job.id} is being stopped.` : `Task ${task} of ${job.id} is being stopped.`;
  return job.state === "JOB_KILLED" ? `${job.id} is killed.` : `${job.id} has ${stateName(job.state)} already.`;
}

import { hasEnded, stateName } from "../../wording/jobs.js";
import type { JobView } from "../../runtime/service/api.js";
import { messageOf } from "../../system/failures.js";
import { type CommandResult, printError } from "../terminal.js";
import { type JsonFlag, lines, present } from "./answer.js";
import type { Client } from "./client.js";
import { RemoteError } from "./remote-error.js";

/** A refusal for one job does not spare the others. */
export async function killCommand(client: Client, ids: string[], flags: JsonFlag): Promise<CommandResult> {
  const jobs: JobView[] = [];
  for (const id of ids) {
    try {
      jobs.push(await client.json<JobView>({ method: "POST", path: ["jobs", id, "kill"] }));
    } catch (error) {
      printError(messageOf(error));
      if (!(error instanceof RemoteError && error.kind === "refused")) break;
    }
  }
  return present({ jobs }, flags, () => [lines(...jobs.map(describe))], Number(jobs.length < ids.length));
}

function describe(job: JobView): string {
  if (!hasEnded(job)) return `${job.id} is being stopped.`;
  return job.state === "JOB_KILLED" ? `${job.id} is killed.` : `${job.id} has ${stateName(job.state)} already.`;
}

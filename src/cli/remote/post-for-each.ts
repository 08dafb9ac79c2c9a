import type { JobSummary } from "../../runtime/service/api.js";
import { messageOf } from "../../system/failures.js";
import { type CommandResult, printError } from "../terminal.js";
import { type JsonFlag, lines, present } from "./answer.js";
import type { Client } from "./client.js";
import type { Request } from "./exchange.js";
import { RemoteError } from "./remote-error.js";

/** The path starts beneath each job's. A refusal for one job does not spare the others. */
export async function postForEach(
  client: Client,
  ids: readonly string[],
  request: Request,
  flags: JsonFlag,
  describe: (job: JobSummary) => string,
): Promise<CommandResult> {
  const jobs: JobSummary[] = [];
  for (const id of ids) {
    try {
      jobs.push(await client.json<JobSummary>({ ...request, method: "POST", path: ["jobs", id, ...request.path] }));
    } catch (error) {
      printError(messageOf(error));
      if (!(error instanceof RemoteError && error.kind === "refused")) break;
    }
  }
  return present({ jobs }, flags, () => [lines(...jobs.map(describe))], Number(jobs.length < ids.length));
}

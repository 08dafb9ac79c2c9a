import type { DryRunResult, Submission } from "../../runtime/service/api.js";
import { describeStart } from "../../wording/forecasts.js";
import { queueName } from "../../wording/jobs.js";
import type { CommandResult } from "../terminal.js";
import { type JsonFlag, lines, present } from "./answer.js";
import type { Client } from "./client.js";

export async function dryRun(client: Client, spec: Submission, flags: JsonFlag): Promise<CommandResult> {
  const result = await client.json<DryRunResult>({ method: "POST", path: ["jobs", "dry-run"], body: spec });
  return present(result, flags, () => [lines(...describe(result))]);
}

function describe({ queue, existed, forecast }: DryRunResult): string[] {
  const verdict = existed
    ? "The same job is there already, so nothing new would run."
    : `Queue ${queueName(queue)} would accept the job. Nothing was submitted.`;
  const start = describeStart(forecast);
  if (start) return [verdict, `By the estimates, it would start ${start}.`];
  return [verdict, "No start can be foreseen:", ...(forecast.reasons ?? []).map(({ message }) => `  - ${message}`)];
}

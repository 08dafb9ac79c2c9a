import { describeOutlook } from "../../wording/forecasts.js";
import { stateName } from "../../wording/jobs.js";
import type { Why } from "../../runtime/service/api.js";
import type { CommandResult } from "../terminal.js";
import { type JsonFlag, lines, present } from "./answer.js";
import type { Client } from "./client.js";

export async function whyCommand(client: Client, id: string, flags: JsonFlag): Promise<CommandResult> {
  const why = await client.json<Why>({ path: ["jobs", id, "why"], query: { forecast: true } });
  const outlook = describeOutlook(why.forecast, why.state === "JOB_RUNNING");
  return present(why, flags, () => [lines(...describe(id, why), ...(outlook ? [outlook] : []))]);
}

function describe(id: string, { state, reasons }: Why): string[] {
  if (reasons.length > 0) {
    const heading = state === "JOB_RUNNING" ? `Some tasks of ${id} wait:` : `${id} waits:`;
    return [heading, ...reasons.map(({ message }) => `  - ${message}`)];
  }
  if (state === "JOB_PENDING") return [`Nothing holds ${id} back. It starts when its turn comes.`];
  return [`${id} is not waiting. Its state is ${stateName(state)}.`];
}

import { queueName } from "../../wording/jobs.js";
import type { JobSummary } from "../../runtime/service/api.js";
import type { CommandResult } from "../terminal.js";
import type { JsonFlag } from "./answer.js";
import type { Client } from "./client.js";
import { postForEach } from "./post-for-each.js";

interface ChangeFlags extends JsonFlag {
  queue?: string;
  priority?: number;
}

export function holdCommand(client: Client, ids: string[], flags: JsonFlag): Promise<CommandResult> {
  const describe = ({ id, state }: JobSummary): string =>
    `${id} is held.${state === "JOB_RUNNING" ? " The tasks that run go on." : ""}`;
  return postForEach(client, ids, { path: ["hold"] }, flags, describe);
}

export function releaseCommand(client: Client, ids: string[], flags: JsonFlag): Promise<CommandResult> {
  return postForEach(client, ids, { path: ["release"] }, flags, ({ id }) => `${id} is released.`);
}

export function finishCommand(client: Client, ids: string[], flags: JsonFlag): Promise<CommandResult> {
  return postForEach(client, ids, { path: ["finish"] }, flags, ({ id }) => `${id} is marked as finished.`);
}

export function changeCommand(client: Client, ids: string[], flags: ChangeFlags): Promise<CommandResult> {
  const body = { queue: flags.queue, priority: flags.priority };
  if (body.queue === undefined && body.priority === undefined) throw new Error("give --queue, --priority or both");
  const describe = ({ id, queue, priority }: JobSummary): string =>
    `${id} is in queue ${queueName(queue)}${priority === undefined ? "" : `, with priority ${priority}`}.`;
  return postForEach(client, ids, { path: ["change"], body }, flags, describe);
}

import { flattenQueues, queueName } from "../../wording/jobs.js";
import type { QueueView, Reloaded } from "../../runtime/service/api.js";
import { table } from "../table.js";
import type { CommandResult } from "../terminal.js";
import { formatQuantities } from "../../wording/text.js";
import { type JsonFlag, present, tell } from "./answer.js";
import type { Client } from "./client.js";

interface QueuesFlags extends JsonFlag {
  partition?: string;
  reload?: boolean;
}

export async function queuesCommand(client: Client, flags: QueuesFlags): Promise<CommandResult> {
  if (flags.reload) {
    // Another server would read another machine's file.
    const { needsRestart } = await client.json<Reloaded>(
      { method: "POST", path: ["queues", "reload"] },
      { isRepeatable: false },
    );
    tell("The server has read its configuration again.");
    if (needsRestart.length > 0) tell(`warning: only a restart of the server changes ${needsRestart.join(", ")}`);
  }
  const tree = await client.json<QueueView>({ path: ["queues"], query: { partition: flags.partition } });
  // Every agent has a disk, which would only widen the table while no job asks for any.
  const shown = new Set(["cpus", "mem", "gpus", ...Object.keys({ ...tree.used, ...tree.pending })]);
  const rows = flattenQueues(tree).map(({ queue: { path, applications, used, pending, guarantee, maximum } }) => [
    queueName(path),
    String(applications.active + applications.pending),
    ...[used, pending, guarantee, maximum].map((amounts) =>
      formatQuantities(Object.entries(amounts).filter(([name]) => shown.has(name))),
    ),
  ]);
  return present(tree, flags, () => [
    table(["queue", "jobs", "used", "waiting", "guarantee", "maximum"], ["l", "r"], rows),
  ]);
}

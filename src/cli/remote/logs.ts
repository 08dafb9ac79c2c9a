import type { CommandResult } from "../terminal.js";
import type { Client } from "./client.js";

interface LogsFlags {
  follow?: boolean;
  stderr?: boolean;
  task?: number;
  attempt?: number;
  tailBytes?: number;
}

/** The task's own bytes, as `cat` would print them. */
export async function logsCommand(client: Client, id: string, flags: LogsFlags): Promise<CommandResult> {
  const { follow, task, attempt, tailBytes } = flags;
  const query = { follow, task, attempt, tailBytes, stream: flags.stderr ? "stderr" : undefined };
  const response = await client.stream({ path: ["jobs", id, "logs"], query });
  // From here on a pause may be the task's, or the reader's, as with a pager.
  response.socket.setTimeout(0);
  try {
    for await (const bytes of response as AsyncIterable<Uint8Array>) {
      const failure = await new Promise((resolve) => process.stdout.write(bytes, resolve));
      // The stream's own listener reports it, unless the reader has only left.
      if (failure) break;
    }
  } catch (cause) {
    throw new Error("the output broke off, since the server or the task's agent went away; ask for it again", {
      cause,
    });
  }
  return { output: "", status: Number(process.exitCode ?? 0) };
}

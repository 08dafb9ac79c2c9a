import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { JobView } from "../../runtime/service/api.js";
import { hasEnded } from "../../wording/jobs.js";
import type { CommandResult } from "../terminal.js";
import { tell } from "./answer.js";
import { BodyPump } from "./body-pump.js";
import type { Client } from "./client.js";
import { RemoteError, isTransient } from "./remote-error.js";

const PAUSE_MS = 500;

interface LogsFlags {
  follow?: boolean;
  stderr?: boolean;
  task?: number;
  attempt?: number;
  tailBytes?: number;
}

/** Where the next byte is. */
interface Position {
  attempt?: number | undefined;
  offset?: number;
  tailBytes?: number | undefined;
}

/** The task's own bytes, as `cat` would print them. */
export async function logsCommand(client: Client, id: string, flags: LogsFlags): Promise<CommandResult> {
  const printer = new Printer(client, id, flags);
  await (flags.follow ? printer.follow() : printer.print());
  return { output: "", status: Number(process.exitCode ?? 0) };
}

class Printer {
  #position: Position;
  #isCutOff = false;
  #hasReaderLeft = false;

  constructor(
    private readonly client: Client,
    private readonly id: string,
    private readonly flags: LogsFlags,
  ) {
    this.#position = { attempt: flags.attempt, tailBytes: flags.tailBytes };
  }

  async print(): Promise<void> {
    const { follow, task, stderr } = this.flags;
    const query = { follow, task, stream: stderr ? "stderr" : undefined, ...this.#position };
    const pump = follow ? undefined : new BodyPump(process.stdout);
    const response = await this.client.stream({ path: ["jobs", this.id, "logs"], query, pump });
    // From here on a pause may be the task's, or the reader's, as with a pager.
    response.socket.setTimeout(0);
    if (pump?.outcome) {
      const outcome = await pump.outcome;
      response.destroy();
      if (outcome === "broken") throw brokenOff();
      return;
    }
    this.#isCutOff = false;
    const position = { attempt: this.#position.attempt, offset: Number(response.headers["fairlot-offset"]) };
    this.#position = position;
    this.#hasReaderLeft = !(await copy(response, (bytes) => (position.offset += bytes)));
  }

  /** Each attempt has a request of its own, since an offset counts within one. */
  async follow(): Promise<void> {
    const { task = 0, attempt: stated } = this.flags;
    const ask = (): Promise<JobView> => this.client.json<JobView>({ path: ["jobs", this.id] });
    // Without a sign of any server, waiting would only delay the news.
    let job = await ask();
    let attempt = (this.#position.attempt ??= job.tasks[task]?.attempt ?? 1);
    for (;;) {
      await this.#persist(() => this.print());
      if (this.#hasReaderLeft || stated !== undefined) return;
      while (!hasEnded(job) && (job = await this.#persist(ask)).tasks[task]?.attempt === attempt) {
        // A gang may yet start again as a whole.
        if (!job.gang && job.tasks[task]?.finishedAt !== undefined) return;
        if (!hasEnded(job)) await sleep(PAUSE_MS);
      }
      const latest = job.tasks[task];
      const next = latest && [...latest.earlier, latest].find((each) => each.attempt > attempt);
      if (!next) return;
      this.#position = { attempt: (attempt = next.attempt) };
    }
  }

  /** The task outlives its server, so this waits for as long as the server is away. */
  async #persist<Answer>(action: () => Promise<Answer>): Promise<Answer> {
    for (;;) {
      try {
        return await action();
      } catch (error) {
        if (!isTransient(error)) throw error;
        if (!this.#isCutOff) tell(`warning: the output of ${this.id} broke off; waiting to go on from there`);
        this.#isCutOff = true;
        await sleep(PAUSE_MS);
      }
    }
  }
}

/** False if the reader has left. */
async function copy(response: IncomingMessage, count: (bytes: number) => void): Promise<boolean> {
  try {
    for await (const bytes of response as AsyncIterable<Uint8Array>) {
      // The stream's own listener reports a failure, unless the reader has only left.
      if (await new Promise((resolve) => process.stdout.write(bytes, resolve))) return false;
      count(bytes.length);
    }
    return true;
  } catch {
    throw brokenOff();
  }
}

function brokenOff(): RemoteError {
  const message = "the output broke off, since the server or the task's agent went away; ask for it again";
  return new RemoteError("unsure", message);
}

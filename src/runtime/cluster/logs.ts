import { setTimeout as sleep } from "node:timers/promises";
import { checkBoolean, checkFunction, checkWholeBetween, mismatch, show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { objectOf, oneOf, unchecked, wholeBetween } from "../../engine/fields.js";
import type { AgentTable } from "./agent-table.js";
import type { JobProgress } from "./job.js";
import { type Output, type OutputRequest, readRange } from "./output.js";
import { attemptIdOf, isLive, keys } from "./records.js";
import type { Store } from "./store/store.js";
import type { Attempt } from "./types.js";

/** Output passes through etcd, whose history must not fill up with it. */
const REMOTE_BYTES_PER_MS = 2048;
const CHECK_MS = 100;

const checkOptions = objectOf({
  task: unchecked,
  attempt: unchecked,
  stream: { check: oneOf(["stdout", "stderr"]), default: "stdout" },
  tailBytes: { check: wholeBetween(1, Infinity), default: Infinity },
  offset: wholeBetween(0, Number.MAX_SAFE_INTEGER),
  onStart: checkFunction,
  follow: { check: checkBoolean, default: false },
  signal: (what, value) => (value instanceof AbortSignal ? value : mismatch(what, "an AbortSignal", value)),
});

type Reading = ReturnType<typeof checkOptions> & { progress: JobProgress; index: number; attempt?: number };

/** Fetches tasks' output from their agents. */
export class Logs {
  #freeAt = 0;

  constructor(
    private readonly store: Store,
    private readonly agents: AgentTable,
    private readonly ownAgentId: string | undefined,
  ) {}

  /** Bad options throw at once. */
  open(progress: JobProgress, options: unknown = {}): AsyncIterable<Uint8Array> {
    const { task = 0, attempt: stated, ...rest } = checkOptions("the options of logs", options);
    if (rest.offset !== undefined && rest.tailBytes < Infinity) {
      throw new FairlotError("INVALID_ARGUMENT", "offset and tailBytes both say where to start; give one of them");
    }
    const index = checkWholeBetween("task", task, 0, progress.record.request.count - 1);
    const { attempt: latest, earlier } = progress.taskAt(index);
    const first = earlier[0]?.attempt ?? 1;
    const attempt = stated === undefined ? stated : checkWholeBetween("attempt", stated, first, latest);
    return this.#readAttempts({ ...rest, progress, index, attempt });
  }

  async *#readAttempts(reading: Reading): AsyncIterable<Uint8Array> {
    const { progress, index, follow, signal } = reading;
    const first = reading.attempt ?? progress.taskAt(index).attempt;
    for (let number = first; ; number++) {
      yield* this.#read(number === first ? reading : { ...reading, tailBytes: Infinity, offset: 0 }, number);
      if (!follow || reading.attempt !== undefined) return;
      const isLast = (): boolean => progress.taskAt(index).attempt === number;
      const isSettled = (): boolean => !progress.record.request.gang && !isLive(progress.taskAt(index));
      while (isLast() && !isSettled() && !progress.isFinal) await sleep(CHECK_MS, undefined, { signal });
      if (isLast()) return;
    }
  }

  async *#read(reading: Reading, number: number): AsyncIterable<Uint8Array> {
    const { progress, index, stream, tailBytes, follow, signal, onStart } = reading;
    const attemptId = attemptIdOf(progress.record, index, number);
    const startAt = (offset: number): number => (onStart?.({ attempt: number, offset }), offset);
    let offset = tailBytes < Infinity ? -tailBytes : startAt(reading.offset ?? 0);
    for (let end = Infinity; offset < end;) {
      signal?.throwIfAborted();
      const attempt = attemptOf(progress, index, number);
      const mayWait = follow && !progress.isFinal && (isLive(attempt) || attempt.state === "TASK_PENDING");
      const request = { attemptId, stream, offset, waits: follow && offset >= 0 };
      const output = await this.#fetch(attempt, request).catch((error: unknown) => {
        const isPassing = error instanceof FairlotError && ["UNAVAILABLE", "STORAGE_FAILED"].includes(error.code);
        // Whoever follows a task goes on with its next attempt.
        if (isPassing && (mayWait || (follow && attempt.state === "TASK_LOST"))) return undefined;
        throw error;
      });
      if (!output) {
        // The end of what is not there yet is its start. That of an agent that is away is not known.
        if (offset < 0 && (output === null || !mayWait)) offset = startAt(0);
        if (!mayWait) return;
        await sleep(CHECK_MS, undefined, { signal });
        continue;
      }
      if (offset < 0) offset = startAt(output.next - Buffer.byteLength(output.base64, "base64"));
      if (!follow || output.hasEnded) end = Math.min(end, output.size);
      for await (const bytes of bytesOf(output)) {
        signal?.throwIfAborted();
        offset += bytes.length;
        yield bytes;
      }
      // Its owner has emptied the file meanwhile.
      if (output.size <= offset && end < Infinity) return;
    }
  }

  async #fetch({ agentId }: Attempt, request: OutputRequest): Promise<Output | null> {
    if (agentId === undefined) return null;
    try {
      const presence = this.agents.presenceOf(agentId);
      if (!presence) throw new FairlotError("UNAVAILABLE", "it is away");
      const isLocal = agentId === this.ownAgentId;
      const address = keys.agentCalls(agentId, presence.holder);
      const output = (await this.store.call(address, { ...request, isLocal })) as Output | null;
      if (output && !isLocal) await this.#pace(output.base64.length);
      return output;
    } catch (cause) {
      if (!(cause instanceof FairlotError) || cause.code !== "UNAVAILABLE") throw cause;
      throw new FairlotError(cause.code, `the output is on agent ${show(agentId)}, but ${cause.message}`, { cause });
    }
  }

  /** All readers share the rate. A quiet follower is also kept from asking for each line. */
  async #pace(bytes: number): Promise<void> {
    const now = performance.now();
    const waitMs = this.#freeAt - now;
    this.#freeAt = Math.max(now, this.#freeAt) + Math.max(bytes / REMOTE_BYTES_PER_MS, 10);
    if (waitMs > 0) await sleep(waitMs);
  }
}

async function* bytesOf({ base64, path, next, size }: Output): AsyncIterable<Uint8Array> {
  if (base64 !== "") yield Buffer.from(base64, "base64");
  if (path !== undefined) yield* readRange(path, next, size);
}

/** A gang that restarts may skip a number for a task that had not started. */
function attemptOf(progress: JobProgress, index: number, number: number): Attempt {
  const task = progress.taskAt(index);
  return [task, ...task.earlier].find(({ attempt }) => attempt === number) ?? { state: "TASK_KILLED" };
}

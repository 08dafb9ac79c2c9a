import { setTimeout as sleep } from "node:timers/promises";
import { checkBoolean, checkFunction, checkWholeBetween, mismatch, show } from "../../engine/checks.js";
import type { Warning } from "../../engine/common/warning.js";
import { FairlotError } from "../../engine/errors.js";
import { objectOf, oneOf, unchecked, wholeBetween } from "../../engine/fields.js";
import { messageOf } from "../../system/failures.js";
import type { AgentTable } from "./agent-table.js";
import type { JobProgress } from "./job.js";
import { type Output, type OutputRequest, TAIL_BYTES, readRange } from "./output.js";
import { KeyPair, receive } from "./output-channel.js";
import { attemptIdOf, isLive, keys } from "./records.js";
import type { Store } from "./store/store.js";
import type { Attempt } from "./types.js";

/** From an agent that cannot be reached, tails of output pass through etcd, whose history must not fill up with them. */
const REMOTE_BYTES_PER_MS = 256;
const CHECK_MS = 100;
const RECONNECT_MS = 60_000;
const TAIL_KIB = TAIL_BYTES / 1024;
const MEND = "let servers reach the agent, or give it an etcd.outputHost or etcd.outputPort that they can";

const checkOptions = objectOf({
  task: unchecked,
  attempt: unchecked,
  stream: { check: oneOf(["stdout", "stderr"]), default: "stdout" },
  tailBytes: { check: wholeBetween(1, Infinity), default: Infinity },
  offset: wholeBetween(0, Number.MAX_SAFE_INTEGER),
  onStart: checkFunction,
  buffer: (what, value) =>
    value instanceof Uint8Array && value.length > 0 ? value : mismatch(what, "a Uint8Array that is not empty", value),
  follow: { check: checkBoolean, default: false },
  signal: (what, value) => (value instanceof AbortSignal ? value : mismatch(what, "an AbortSignal", value)),
});

type Reading = ReturnType<typeof checkOptions> & { progress: JobProgress; index: number; attempt?: number };

/** Fetches tasks' output from their agents. */
export class Logs {
  #freeAt = 0;
  /** The agents to which a connection has failed of late, and why. */
  readonly #unreachable = new Map<string, string>();
  #keyPair: KeyPair | undefined;

  constructor(
    private readonly store: Store,
    private readonly agents: AgentTable,
    private readonly ownAgentId: string | undefined,
    private readonly warn: (warning: Warning) => void,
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
    let offset = tailBytes < Infinity ? -tailBytes : (reading.offset ?? 0);
    let hasStarted = false;
    const start = (size?: number): void => {
      const length = follow || size === undefined ? {} : { length: Math.max(0, size - offset) };
      if (!hasStarted) onStart?.({ attempt: number, offset, ...length });
      hasStarted = true;
    };
    // A refusal must come before the start, after which a server can only break off.
    const mayBeRefused = this.#unreachable.has(attemptOf(progress, index, number).agentId ?? "");
    if (follow && offset >= 0 && !mayBeRefused) start();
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
        if (output === null || !mayWait) offset = Math.max(offset, 0);
        if (offset >= 0) start(0);
        if (!mayWait) return;
        await sleep(CHECK_MS, undefined, { signal });
        continue;
      }
      if (offset < 0) offset = output.next - Buffer.byteLength(output.base64, "base64");
      start(output.size);
      if (!follow || output.hasEnded) end = Math.min(end, output.size);
      for await (const bytes of this.#bytesOf(output, attempt, reading)) {
        signal?.throwIfAborted();
        // The file may have grown since its length was told.
        const wanted = bytes.subarray(0, Math.min(bytes.length, end - offset));
        offset += wanted.length;
        yield wanted;
        if (offset >= end) return;
      }
      // The file may have been emptied meanwhile.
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
      const publicKey = isLocal || this.#unreachable.has(agentId) ? undefined : this.#keys.publicKey;
      const output = (await this.store.call(address, { ...request, isLocal, publicKey })) as Output | null;
      if (output?.problem)
        this.#noteUnreachable(agentId, `agent ${show(agentId)} cannot listen for readers: ${output.problem}`);
      if (output?.isWithheld) {
        const limit = `Without a connection, only the last ${TAIL_KIB} KiB of output can be read, and only the first followed`;
        const problem = this.#unreachable.get(agentId) ?? `cannot connect to agent ${show(agentId)}`;
        throw new FairlotError("INVALID_CONFIGURATION", `${problem}. ${limit}; ask for a tail, or ${MEND}`);
      }
      if (output && !isLocal) await this.#pace(output.base64.length);
      return output;
    } catch (cause) {
      if (!(cause instanceof FairlotError) || cause.code !== "UNAVAILABLE") throw cause;
      throw new FairlotError(cause.code, `the output is on agent ${show(agentId)}, but ${cause.message}`, { cause });
    }
  }

  get #keys(): KeyPair {
    return (this.#keyPair ??= new KeyPair());
  }

  async *#bytesOf(output: Output, { agentId = "" }: Attempt, { signal, buffer }: Reading): AsyncIterable<Uint8Array> {
    const { base64, path, ticket, next, size } = output;
    if (base64 !== "") yield Buffer.from(base64, "base64");
    if (path !== undefined && agentId === this.ownAgentId) yield* readRange(path, next, size, buffer);
    if (!ticket) return;
    try {
      yield* receive(ticket, this.#keys, signal);
    } catch (error) {
      signal?.throwIfAborted();
      const place = `agent ${show(agentId)} at ${ticket.host}, port ${ticket.port}`;
      this.#noteUnreachable(agentId, `cannot connect to ${place}: ${messageOf(error)}`);
    }
  }

  #noteUnreachable(agentId: string, problem: string): void {
    if (this.#unreachable.has(agentId)) return;
    this.#unreachable.set(agentId, problem);
    setTimeout(() => this.#unreachable.delete(agentId), RECONNECT_MS).unref();
    const message = `${problem}. Only ${TAIL_KIB} KiB of a task's output can be read, through etcd; ${MEND}`;
    this.warn({ code: "OUTPUT_THROUGH_ETCD", message });
  }

  /** All readers share the rate. A quiet follower is also kept from asking for each line. */
  async #pace(bytes: number): Promise<void> {
    const now = performance.now();
    const waitMs = this.#freeAt - now;
    this.#freeAt = Math.max(now, this.#freeAt) + Math.max(bytes / REMOTE_BYTES_PER_MS, 10);
    if (waitMs > 0) await sleep(waitMs);
  }
}

/** A gang that restarts may skip a number for a task that had not started. */
function attemptOf(progress: JobProgress, index: number, number: number): Attempt {
  const task = progress.taskAt(index);
  return [task, ...task.earlier].find(({ attempt }) => attempt === number) ?? { state: "TASK_KILLED" };
}

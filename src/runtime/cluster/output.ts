// An agent's side of `job.logs()`.
import { open, stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentTask } from "../agent/types.js";
import type { Warning } from "../../engine/common/warning.js";
import { codeOf, messageOf } from "../../system/failures.js";
import { type ChannelSettings, OutputSender, type Ticket } from "./output-channel.js";

const ANSWER_BYTES = 256 * 1024;
export const READ_BYTES = 256 * 1024;
const WAIT_MS = 4000;
const CHECK_MS = 100;

export interface OutputRequest {
  attemptId: string;
  stream: "stdout" | "stderr";
  /** From the end, if it is negative. */
  offset: number;
  /** Whether to wait a while for more, if the task runs. */
  waits: boolean;
  /** The reader is on this machine, and needs only the path. */
  isLocal?: boolean;
  /** Of a reader that wants a ticket. With neither, the bytes come in the answer. */
  publicKey?: string | undefined;
}

export interface Output {
  base64: string;
  /** Where the next read starts: at the `path`, with the `ticket`, or by another request. */
  next: number;
  size: number;
  /** Then the size is final. */
  hasEnded: boolean;
  path?: string;
  ticket?: Ticket;
}

/** A request names a task and never a path, so no other file can be read. */
export class OutputService {
  readonly #sender: OutputSender | undefined;
  #hasWarned = false;

  constructor(
    private readonly find: (id: string) => AgentTask | undefined,
    channel: ChannelSettings | undefined,
    private readonly warn: (warning: Warning) => void,
  ) {
    this.#sender = channel && new OutputSender(channel);
  }

  /** Null if the agent has no such file. */
  async answer(request: OutputRequest): Promise<Output | null> {
    const task = this.find(request.attemptId);
    if (!task) return null;
    try {
      const { path, ...output } = await locate(task, request);
      const { next, size } = output;
      if (request.isLocal) return { ...output, path };
      const ticket = next < size && (await this.#ticketFor(task, { ...request, offset: next }));
      if (ticket) return { ...output, ticket };
      const bytes = await buffer(readRange(path, next, Math.min(size, next + ANSWER_BYTES)));
      return { ...output, base64: bytes.toString("base64"), next: next + bytes.length };
    } catch (error) {
      if (codeOf(error) === "ENOENT") return null;
      throw error;
    }
  }

  close(): void {
    this.#sender?.close();
  }

  async #ticketFor(task: AgentTask, request: OutputRequest): Promise<Ticket | undefined> {
    if (request.publicKey === undefined) return undefined;
    return this.#sender
      ?.issue(request.publicKey, () => readOn(task, request))
      .catch((error: unknown) => {
        const problem = `cannot listen for readers of output: ${messageOf(error)}`;
        const message = `${problem}. It passes slowly through etcd; mend etcd.outputHost or etcd.outputPort`;
        if (!this.#hasWarned) this.warn({ code: "OUTPUT_THROUGH_ETCD", message });
        this.#hasWarned = true;
        return undefined;
      });
  }
}

async function locate(task: AgentTask, { stream, offset, waits }: OutputRequest): Promise<Output & { path: string }> {
  const path = stream === "stderr" ? task.stderrPath : task.stdoutPath;
  for (let waitedMs = 0; ; waitedMs += CHECK_MS) {
    const hasEnded = task.state !== "TASK_RUNNING";
    const { size } = await stat(path);
    const next = offset < 0 ? Math.max(0, size + offset) : offset;
    if (next < size || hasEnded || !waits || waitedMs >= WAIT_MS) return { base64: "", next, size, hasEnded, path };
    await sleep(CHECK_MS, undefined, { ref: false });
  }
}

/** For a follower, until the task ends or falls quiet. */
async function* readOn(task: AgentTask, request: OutputRequest): AsyncIterable<Uint8Array> {
  let { offset } = request;
  do {
    const { path, size } = await locate(task, { ...request, offset });
    if (offset >= size) return;
    for await (const bytes of readRange(path, offset, size)) {
      offset += bytes.length;
      yield bytes;
    }
  } while (request.waits);
}

/** With `reused`, each piece is a part of that. */
export async function* readRange(
  path: string,
  start: number,
  end: number,
  reused?: Uint8Array,
): AsyncIterable<Uint8Array> {
  if (start >= end) return;
  const file = await open(path);
  try {
    for (let offset = start; offset < end;) {
      const target = reused ?? Buffer.allocUnsafe(Math.min(READ_BYTES, end - offset));
      const { bytesRead } = await file.read(target, 0, Math.min(target.length, end - offset), offset);
      if (bytesRead === 0) return;
      offset += bytesRead;
      yield target.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

// An agent's side of `job.logs()`.
import { open, stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentTask } from "../agent/types.js";
import { codeOf, messageOf } from "../../system/failures.js";
import { type ChannelSettings, OutputSender, type Ticket } from "./output-channel.js";

/** The most that passes through the store, when the agent cannot be reached otherwise. */
export const TAIL_BYTES = 64 * 1024;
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
  /** Of a reader that wants a ticket. With neither, a short tail comes in the answer. */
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
  /** Why the agent could give no ticket. */
  problem?: string | undefined;
  /** There are bytes, but too many for an answer. */
  isWithheld?: true;
}

/** A request names a task and never a path, so no other file can be read. */
export class OutputService {
  readonly #sender: OutputSender | undefined;

  constructor(
    private readonly find: (id: string) => AgentTask | undefined,
    channel: ChannelSettings | undefined,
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
      if (next >= size) return output;
      const { ticket, problem } = await this.#ticketFor(task, { ...request, offset: next });
      if (ticket) return { ...output, ticket };
      // For a follower all of the stream counts, or it would get any amount in small pieces.
      if (size - (request.waits ? 0 : next) > TAIL_BYTES) return { ...output, problem, isWithheld: true };
      const bytes = await buffer(readRange(path, next, size));
      return { ...output, problem, base64: bytes.toString("base64"), next: next + bytes.length };
    } catch (error) {
      if (codeOf(error) === "ENOENT") return null;
      throw error;
    }
  }

  close(): void {
    this.#sender?.close();
  }

  async #ticketFor(task: AgentTask, request: OutputRequest): Promise<Pick<Output, "ticket" | "problem">> {
    if (request.publicKey === undefined || !this.#sender) return {};
    try {
      return { ticket: await this.#sender.issue(request.publicKey, () => readOn(task, request)) };
    } catch (error) {
      return { problem: messageOf(error) };
    }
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

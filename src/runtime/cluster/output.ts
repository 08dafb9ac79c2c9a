// An agent's side of `job.logs()`.
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentTask } from "../agent/types.js";
import { codeOf } from "../../system/failures.js";

const ANSWER_BYTES = 256 * 1024;
const READ_BYTES = 1024 * 1024;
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
}

export interface Output {
  base64: string;
  /** Where the next read starts. */
  next: number;
  size: number;
  /** Then the size is final. */
  hasEnded: boolean;
  path?: string;
}

/** Null if the agent has no such file. It names a task and never a path, so no other file can be read. */
export async function readOutput(
  request: OutputRequest,
  find: (id: string) => AgentTask | undefined,
): Promise<Output | null> {
  const task = find(request.attemptId);
  if (!task) return null;
  try {
    return await read(task, request);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw error;
  }
}

async function read(task: AgentTask, { stream, offset, waits, isLocal }: OutputRequest): Promise<Output> {
  const path = stream === "stderr" ? task.stderrPath : task.stdoutPath;
  for (let waitedMs = 0; ; waitedMs += CHECK_MS) {
    const hasEnded = task.state !== "TASK_RUNNING";
    const { size } = await stat(path);
    const start = offset < 0 ? Math.max(0, size + offset) : offset;
    if (start < size || hasEnded || !waits || waitedMs >= WAIT_MS) {
      if (isLocal) return { base64: "", next: start, size, hasEnded, path };
      const bytes = await buffer(readRange(path, start, Math.min(size, start + ANSWER_BYTES)));
      return { base64: bytes.toString("base64"), next: start + bytes.length, size, hasEnded };
    }
    await sleep(CHECK_MS, undefined, { ref: false });
  }
}

export async function* readRange(path: string, start: number, end: number): AsyncIterable<Buffer> {
  if (start < end) yield* createReadStream(path, { start, end: end - 1, highWaterMark: READ_BYTES });
}

// An agent's side of `job.logs()`.
import { open, stat } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentTask } from "../agent/types.js";
import { codeOf } from "../../system/failures.js";

const CHUNK_BYTES = 256 * 1024;
const WAIT_MS = 4000;
const CHECK_MS = 100;

export interface OutputRequest {
  attemptId: string;
  stream: "stdout" | "stderr";
  /** From the end, if it is negative. */
  offset: number;
  /** Whether to wait a while for more, if the task runs. */
  waits: boolean;
}

export interface Output {
  base64: string;
  /** Where the next read starts. */
  next: number;
  size: number;
  /** Then the size is final. */
  hasEnded: boolean;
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

async function read(task: AgentTask, { stream, offset, waits }: OutputRequest): Promise<Output> {
  const path = stream === "stderr" ? task.stderrPath : task.stdoutPath;
  for (let waitedMs = 0; ; waitedMs += CHECK_MS) {
    const hasEnded = task.state !== "TASK_RUNNING";
    const { size } = await stat(path);
    // A file that has shrunk was opened anew by its task.
    const start = offset < 0 ? Math.max(0, size + offset) : offset > size ? 0 : offset;
    if (start < size || hasEnded || !waits || waitedMs >= WAIT_MS) {
      const bytes = await readPart(path, start, Math.min(size - start, CHUNK_BYTES));
      return { base64: bytes.toString("base64"), next: start + bytes.length, size, hasEnded };
    }
    await sleep(CHECK_MS, undefined, { ref: false });
  }
}

async function readPart(path: string, start: number, length: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, start);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

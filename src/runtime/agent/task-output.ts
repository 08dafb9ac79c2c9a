// A task writes to pipes, since opening /dev/stderr would empty a file, and nothing would bound it. A relay copies
// them, but starting one costs as much as a short task. So the agent empties the pipes of a task that ends soon, and
// starts a relay only for the others. If the agent dies before either, the wrapper sees the gate close, and starts it.
import { appendFileSync, closeSync, fchownSync, openSync, readSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { tolerating } from "../../system/failures.js";
import { tryLock } from "../../system/lock.js";
import { closeDescriptor, isReadable, openPipe, openSocketPair } from "../../system/pipes.js";
import { startSession } from "../../system/session.js";
import { RELAY_NAME, RELAY_SCRIPT, relayArguments } from "./relay.js";
import type { TaskFiles } from "./task-files.js";

const RELAY_AFTER_MS = 200;
/** A process that has escaped from its task may keep a pipe open for ever. */
const LONGEST_FLUSH_MS = 5000;
const LONGEST_PAUSE_MS = 50;
/** The most that a pipe can be made to hold. */
const PIPE_BYTES = 2 ** 20;

let scratch: Buffer | undefined;

/** What the wrapper gets. */
export interface OutputEnds {
  stdout: number;
  stderr: number;
  /** The relay's descriptors from 5 to 8: the pipes' other ends, its lock, and the gate. */
  forRelay: number[];
  relayArguments: string[];
}

/** What a supervisor needs. */
export type Output = Pick<TaskOutput, "isLost" | "handOver" | "finish">;

/** That of an earlier agent's task. */
export function leftOutput({ stdoutPath }: TaskFiles): Output {
  return { isLost: false, handOver: () => undefined, finish: () => relayEnded(stdoutPath).then(() => true) };
}

/** The agent's ends of a new task's pipes, until it has emptied them or a relay has them. */
export class TaskOutput {
  readonly ends: OutputEnds;
  /** Whether the agent could not write some of it. */
  isLost = false;
  readonly #files: TaskFiles;
  readonly #forWrapper: number[] = [];
  readonly #pipes: number[] = [];
  #lock: number | undefined;
  #gate: { descriptor: number; socket: Socket } | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** Call `begin` once the wrapper runs, or else `close`. */
  constructor(files: TaskFiles, limitMiB: number, owner: { uid: number; gid: number } | undefined) {
    this.#files = files;
    try {
      tryLock((this.#lock = openSync(files.stdoutPath, "r")));
      const [stdout, stderr] = [this.#openPipe(), this.#openPipe()];
      // Opening /dev/stderr checks the pipe's owner.
      if (owner && process.platform === "linux")
        for (const end of [stdout, stderr]) fchownSync(end, owner.uid, owner.gid);
      const [descriptor, gate] = openSocketPair();
      this.#forWrapper.push(gate);
      this.#gate = { descriptor, socket: new Socket({ fd: descriptor, writable: false }).unref() };
      const forRelay = [...this.#pipes, this.#lock, gate];
      this.ends = { stdout, stderr, forRelay, relayArguments: relayArguments(files.folder, limitMiB) };
    } catch (error) {
      this.close();
      throw error;
    }
  }

  begin(): void {
    for (const descriptor of this.#forWrapper.splice(0)) closeDescriptor(descriptor);
    this.#timer = setTimeout(() => this.handOver(), RELAY_AFTER_MS);
    // The command has ended. The wrapper keeps the pipes until their bytes are in the files.
    this.#gate?.socket.once("data", () => {
      this.#drain();
      this.#closeGate({ isDone: true });
    });
    this.#gate?.socket.on("error", () => undefined).once("close", () => (this.#gate = undefined));
  }

  handOver(): void {
    if (this.#pipes.length === 0) return;
    try {
      const gate = this.#gate?.socket.destroyed === false ? this.#gate.descriptor : undefined;
      startSession({
        argv: ["/bin/sh", "-c", RELAY_SCRIPT, RELAY_NAME, ...this.ends.relayArguments],
        env: { PATH: process.env.PATH },
        descriptors: [...Array<undefined>(5), ...this.#pipes, this.#lock, gate],
      });
      this.close();
    } catch {
      // The system has no room for a process just now.
      this.#drain();
      this.#timer = setTimeout(() => this.handOver(), RELAY_AFTER_MS).unref();
    }
  }

  /** Call when the task's processes are gone. Resolves to whether there may have been a relay. */
  async finish(): Promise<boolean> {
    if (this.#pipes.length === 0) return leftOutput(this.#files).finish();
    this.#drain();
    this.#closeGate({ isDone: true });
    this.close();
    return false;
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#closeGate({ isDone: false });
    for (const descriptor of [...this.#forWrapper.splice(0), ...this.#pipes.splice(0)]) closeDescriptor(descriptor);
    if (this.#lock !== undefined) closeSync(this.#lock);
    this.#lock = undefined;
  }

  #openPipe(): number {
    const [read, write] = openPipe();
    this.#pipes.push(read);
    this.#forWrapper.push(write);
    return write;
  }

  #drain(): void {
    for (const [index, pipe] of this.#pipes.entries()) {
      const path = index === 0 ? this.#files.stdoutPath : this.#files.stderrPath;
      try {
        scratch ??= Buffer.allocUnsafe(PIPE_BYTES);
        const length = isReadable(pipe) ? readSync(pipe, scratch) : 0;
        if (length > 0) appendFileSync(path, scratch.subarray(0, length));
      } catch {
        this.isLost = true;
      }
    }
  }

  #closeGate({ isDone }: { isDone: boolean }): void {
    const gate = this.#gate;
    this.#gate = undefined;
    if (!gate || gate.socket.destroyed) return;
    if (isDone) tolerating(["EPIPE", "ECONNRESET"], () => writeSync(gate.descriptor, "\n"));
    gate.socket.destroy();
  }
}

/** Resolves when a task's relay, whoever has started it, has written all and given up its lock. */
async function relayEnded(stdoutPath: string): Promise<void> {
  const file = tolerating(["ENOENT", "ENOTDIR", "EACCES"], () => openSync(stdoutPath, "r"));
  if (file === undefined) return;
  try {
    // Pauses are added up, since a busy agent's delays say nothing of the relay.
    for (let waitedMs = 0; !tryLock(file) && waitedMs < LONGEST_FLUSH_MS;) {
      const pauseMs = Math.min(waitedMs + 1, LONGEST_PAUSE_MS);
      await sleep(pauseMs);
      waitedMs += pauseMs;
    }
  } finally {
    closeSync(file);
  }
}

import { appendFileSync, closeSync, openSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tolerating } from "../../system/failures.js";
import { tryLock } from "../../system/lock.js";
import type { Layout } from "./cgroups/layout.js";
import type { TaskResult } from "./types.js";

/** What a later agent needs to know of a task. */
export interface Launch {
  id: string;
  resources: string;
  gpus: string[];
  /** In thousandths of each of those GPUs. */
  gpuPart: number;
  startedAt: number;
  timeoutSeconds?: number | undefined;
  graceSeconds: number;
  layout: Layout;
}

export interface Stop {
  cause: "kill" | "timeout" | "oom";
  /** When SIGKILL is due. */
  killAt: number;
}

/** The wrapper writes `pid`, `unconfined` and `exitCode`, and the agent the others. */
export interface Entries {
  launch?: Launch;
  pid?: number;
  /** It could not join its cgroups, and so did not run. */
  unconfined?: boolean;
  exitCode?: number;
  /** From the relay: a stream has reached this limit, or could not be written. */
  outputLimitMiB?: number | undefined;
  outputLost?: boolean;
  stop?: Stop;
  /** So far. */
  peakMemoryMiB?: number;
  result?: TaskResult;
}

/**
 * A task's record: lines of JSON that are only added to. The wrapper inherits a lock on it, so the lock tells any
 * agent whether the wrapper lives, whatever has become of its pid.
 */
export class Journal {
  constructor(readonly path: string) {}

  /** Returns the locked descriptor, for the wrapper. The caller closes its own copy. */
  begin(launch: Launch): number {
    const descriptor = openSync(this.path, "ax", 0o600);
    try {
      tryLock(descriptor);
      writeFileSync(descriptor, `${JSON.stringify({ launch })}\n`);
      return descriptor;
    } catch (error) {
      closeSync(descriptor);
      throw error;
    }
  }

  add(entries: Entries): void {
    // The first line break ends a line that a full disk has cut short.
    appendFileSync(this.path, `\n${JSON.stringify(entries)}\n`);
  }

  read(): Entries {
    const text = tolerating(["ENOENT", "ENOTDIR"], () => readFileSync(this.path, "utf8")) ?? "";
    return text.split("\n").reduce<Entries>((entries, line) => ({ ...entries, ...parseLine(line) }), {});
  }

  get changedAt(): number | undefined {
    return statSync(this.path, { throwIfNoEntry: false })?.mtimeMs;
  }

  get isWrapperAlive(): boolean {
    const descriptor = tolerating(["ENOENT", "ENOTDIR"], () => openSync(this.path, "r"));
    if (descriptor === undefined) return false;
    try {
      return !tryLock(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }
}

function parseLine(line: string): Entries {
  try {
    return line === "" ? {} : (JSON.parse(line) as Entries);
  } catch {
    return {};
  }
}

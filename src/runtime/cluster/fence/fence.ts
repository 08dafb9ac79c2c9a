import { closeSync, openSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Warning } from "../../../engine/common/warning.js";
import { messageOf } from "../../../system/failures.js";
import { tryLock } from "../../../system/lock.js";
import { startSession } from "../../../system/session.js";
import { readDeadline, removeDeadline, writeDeadline } from "./deadline.js";

const WATCHDOG = fileURLToPath(new URL("watchdog.js", import.meta.url));
/** For a new agent to announce itself. It is within the leader's margin. */
const START_SECONDS = 1;

export interface FenceParts {
  workDir: string;
  cgroupName: string;
  hasRunningTasks: () => boolean;
  /** The shortest grace period among the agent's assignments, if it has any. */
  graceSeconds: () => number | undefined;
  /** Asks the leader to answer with `noteWelcome`. */
  askBack: (heldUntil: number) => void;
  warn: (warning: Warning) => void;
}

/**
 * Keeps an agent's tasks from running once the leader may have given them to another, which is a grace period after its
 * presence has lapsed. Then the fence shuts: the watchdog pauses them, until the leader has said which of them stand.
 */
export class Fence {
  #heldUntil = uptime() + START_SECONDS;
  #pauseAt = this.#heldUntil;
  #isShut = false;
  #isClosed = false;
  #hasFailed = false;
  #opening: Promise<void> | undefined;
  #open: (() => void) | undefined;

  constructor(private readonly parts: FenceParts) {
    // Without running tasks, it may be from another boot.
    const left = parts.hasRunningTasks() ? readDeadline(parts.workDir) : undefined;
    if (!left) return;
    // This process takes the presence over, and may let it lapse sooner.
    this.#heldUntil = Math.min(left.heldUntil, this.#heldUntil);
    this.#pauseAt = left.pauseAt;
  }

  get isShut(): boolean {
    if (this.#isShut || uptime() < this.#pauseAt) return this.#isShut;
    const message = "this agent has been out of touch for too long, so its tasks are paused until a leader answers";
    if (this.parts.hasRunningTasks()) this.parts.warn({ code: "TASKS_PAUSED", message });
    return (this.#isShut = true);
  }

  /** Resolves when the fence, which is shut, has opened. */
  get opening(): Promise<void> {
    return (this.#opening ??= new Promise((resolve) => (this.#open = resolve)));
  }

  /** The agent's presence is sure to stand for this long. */
  noteRenewal(seconds: number): void {
    if (this.#isClosed) return;
    if (this.isShut) this.parts.askBack(uptime() + seconds);
    else this.#heldUntil = uptime() + seconds;
    this.review();
  }

  /** All that the leader decided in the agent's absence has arrived. `clear` must kill what may not go on. */
  noteWelcome(heldUntil: number, clear: () => void): void {
    if (!this.isShut || heldUntil <= uptime()) return;
    clear();
    this.#isShut = false;
    this.#heldUntil = this.#pauseAt = heldUntil;
    this.review();
    this.#open?.();
    this.#opening = undefined;
  }

  /** Call when the grace period may have changed. */
  review(): void {
    const { workDir, graceSeconds, hasRunningTasks, warn } = this.parts;
    const grace = graceSeconds();
    if (!this.isShut) this.#pauseAt = this.#heldUntil + (grace ?? 0);
    try {
      writeDeadline(workDir, { heldUntil: this.#heldUntil, pauseAt: this.#pauseAt });
      if (grace !== undefined || (this.isShut && hasRunningTasks())) this.#keepWatchdog();
      this.#hasFailed = false;
    } catch (error) {
      const message = `this agent's tasks cannot be paused if it is cut off: ${messageOf(error)}`;
      if (!this.#hasFailed) warn({ code: "SUPERVISION_FAILED", message });
      this.#hasFailed = true;
    }
  }

  /** Call before the presence is withdrawn, which starts the grace period at once. */
  close(): void {
    this.#isClosed = true;
    this.#heldUntil = Math.min(this.#heldUntil, uptime());
    if (this.parts.hasRunningTasks()) this.review();
    else removeDeadline(this.parts.workDir);
  }

  #keepWatchdog(): void {
    const { workDir, cgroupName } = this.parts;
    const lock = openSync(join(workDir, "watchdog.lock"), "a", 0o600);
    try {
      if (!tryLock(lock)) return;
      const descriptors = [undefined, undefined, undefined, lock];
      startSession({ argv: [process.execPath, WATCHDOG, workDir, cgroupName], env: {}, descriptors });
    } finally {
      closeSync(lock);
    }
  }
}

import { rm } from "node:fs/promises";
import type { Warning } from "../../engine/common/warning.js";
import { Alarm } from "../../system/alarm.js";
import { messageOf } from "../../system/failures.js";
import { runProgram } from "../../system/programs.js";

/** Whoever waited for a task gets at least this long to read its result, also after a restart. */
const LEAST_KEEP_MS = 100;
const CHMOD_SECONDS = 600;

/** The folders of ended tasks, which it removes when their time is up. */
export class FinishedTasks {
  /** Oldest first. */
  readonly #kept = new Map<string, { removeAt: number; forget: () => void }>();
  readonly #alarm = new Alarm(() => void (this.#pruning = this.#prune()));
  #pruning: Promise<void> | undefined;
  #isClosed = false;

  constructor(
    private readonly keepSeconds: number,
    private readonly warn: (warning: Warning) => void,
  ) {}

  /** Call in the order of ending. */
  add(folder: string, finishedAt: number, forget: () => void = () => undefined): void {
    const removeAt = Math.max(finishedAt + this.keepSeconds * 1000, Date.now() + LEAST_KEEP_MS);
    this.#kept.set(folder, { removeAt, forget });
    if (this.#kept.size === 1 && !this.#isClosed) this.#alarm.set(removeAt);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#alarm.clear();
    await this.#pruning;
  }

  async #prune(): Promise<void> {
    for (const [folder, { removeAt, forget }] of this.#kept) {
      if (this.#isClosed) break;
      if (removeAt > Date.now()) {
        this.#alarm.set(removeAt);
        break;
      }
      forget();
      await remove(folder).catch((error: unknown) => this.warn({ code: "PRUNING_FAILED", message: messageOf(error) }));
      this.#kept.delete(folder);
    }
  }
}

async function remove(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    // Tools such as Go leave directories that even their owner may not write to.
    await runProgram("chmod", ["-R", "u+rwX", folder], CHMOD_SECONDS);
    await rm(folder, { recursive: true, force: true });
  }
}

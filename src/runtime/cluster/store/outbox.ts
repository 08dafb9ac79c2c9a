import { setTimeout as sleep } from "node:timers/promises";
import type { Warning } from "../../../engine/common/warning.js";
import { FairlotError } from "../../../engine/errors.js";
import { messageOf } from "../../../system/failures.js";
import type { Change, Writer } from "./store.js";

const RETRY_MS = 500;

/** Writes that must not be lost: it commits them in order, and tries again for as long as the store fails. */
export class Outbox {
  readonly #closed = new AbortController();
  #groups: (readonly Change[])[] = [];
  #sending: Promise<void> | undefined;

  constructor(
    private readonly writer: Writer,
    private readonly warn: (warning: Warning) => void,
  ) {}

  /** These few are stored together or not at all. */
  send(...group: Change[]): void {
    if (this.#closed.signal.aborted) return;
    this.#groups.push(group);
    this.#sending ??= Promise.resolve().then(() => this.#drain());
  }

  /** Stores what waits, unless the store fails. */
  async close(): Promise<void> {
    this.#closed.abort();
    await this.#sending;
  }

  async #drain(): Promise<void> {
    while (this.#groups.length > 0) {
      if (!(await this.#commit(this.#takeBatch()))) this.#groups = [];
    }
    this.#sending = undefined;
  }

  /** Of several changes to a key, the last stands. */
  #takeBatch(): Change[] {
    const batch = new Map<string, Change>();
    const { mostChanges, mostBytes } = this.writer;
    let [taken, bytes] = [0, 0];
    for (const group of this.#groups) {
      if (mostBytes < Infinity) bytes += Buffer.byteLength(JSON.stringify(group));
      if (taken > 0 && (batch.size + group.length > mostChanges || bytes > mostBytes)) break;
      for (const change of group) batch.set(change.key, change);
      taken++;
    }
    this.#groups.splice(0, taken);
    return [...batch.values()];
  }

  async #commit(batch: Change[]): Promise<boolean> {
    const { signal } = this.#closed;
    for (let isFirst = true; ; isFirst = false) {
      try {
        await this.writer.commit(batch);
        return true;
      } catch (error) {
        if (signal.aborted || (error instanceof FairlotError && error.code === "CLOSED")) return false;
        const message = `${messageOf(error)}; tasks go on running, but none starts until this is mended`;
        if (isFirst) this.warn({ code: "STORAGE_FAILED", message });
      }
      await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
    }
  }
}

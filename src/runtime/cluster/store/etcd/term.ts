import { FairlotError } from "../../../../engine/errors.js";
import type { Change, Writer } from "../store.js";
import type { Connection } from "./connection.js";
import { MOST_BYTES, MOST_OPERATIONS } from "./limits.js";
import type { Entry } from "./mirror.js";

/**
 * A leader's writes. Each commit holds only if the leader's key is the one that began the term, and writes it again, so
 * its version counts the commits. That fences both a deposed leader and a commit that timed out and arrives late.
 */
export class Term implements Writer {
  readonly mostChanges = MOST_OPERATIONS - 1;
  readonly mostBytes = MOST_BYTES;
  #version: number;
  #hasEnded = false;

  constructor(
    private readonly connection: Connection,
    readonly crown: Entry,
    private readonly onEnd: () => void,
  ) {
    this.#version = crown.version;
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  end(): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.onEnd();
  }

  async commit(changes: readonly Change[]): Promise<void> {
    if (!this.#hasEnded && (await this.#tryToCommit(changes))) {
      this.#version++;
      return;
    }
    this.end();
    throw new FairlotError("CLOSED", "this server no longer leads");
  }

  async #tryToCommit(changes: readonly Change[]): Promise<boolean> {
    const { connection, crown } = this;
    const key = connection.keyOf(crown.key);
    const { succeeded, responses } = await connection.send("KV.Txn", {
      compare: [
        connection.wasMadeAt(crown.key, crown.createdAt),
        { key, target: "Version", result: "Equal", version: this.#version },
      ],
      success: [
        ...changes.map((change) => connection.operationOf(change)),
        connection.operationOf(crown, { ignore_lease: true }),
      ],
      failure: [{ request_range: { key } }],
    });
    if (succeeded) return true;
    // If the version is just one ahead, an earlier try of this same commit got through.
    const found = responses[0]?.response_range.kvs[0];
    return Number(found?.create_revision) === crown.createdAt && Number(found?.version) === this.#version + 1;
  }
}

import { setImmediate as nextTurn } from "node:timers/promises";
import type { IRequestOp, IResponseOp } from "etcd3";
import { FORMAT_VERSION, keys } from "../../records.js";
import type { Change } from "../store.js";
import type { Connection } from "./connection.js";
import { MOST_BYTES, MOST_OPERATIONS } from "./limits.js";

interface Creation {
  key: string;
  operation: IRequestOp;
  bytes: number;
  resolve: (revision: number) => void;
  reject: (error: unknown) => void;
}

/** New keys share transactions: those that come while one is under way go in the next. */
export class Creations {
  #waiting: Creation[] = [];
  #isSending = false;

  constructor(private readonly connection: Connection) {}

  /** Resolves to the key's revision, whoever made it. */
  add(change: Change): Promise<number> {
    const { connection } = this;
    const { key } = change;
    const put = connection.operationOf(change);
    const failure = [{ request_range: { key: connection.keyOf(key), keys_only: true } }];
    const operation = { request_txn: { compare: [connection.isAt(key, 0)], success: [put], failure } };
    const bytes = (put.request_put?.value?.length ?? 0) + 3 * connection.keyOf(key).length;
    return new Promise((resolve, reject) => {
      this.#waiting.push({ key, operation, bytes, resolve, reject });
      if (!this.#isSending) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#isSending = true;
    await nextTurn();
    while (this.#waiting.length > 0) {
      const batch = this.#takeBatch();
      try {
        const success = batch.map(({ operation }) => operation);
        // It never runs. A full etcd refuses only a transaction with a put that is not nested.
        const failure = [this.connection.operationOf({ key: keys.format, value: FORMAT_VERSION })];
        const { header, responses } = await this.connection.send("KV.Txn", { success, failure });
        batch.forEach(({ resolve }, index) => resolve(Number(earlierRevisionIn(responses[index]) ?? header.revision)));
      } catch (error) {
        // Those behind would each wait as long, to learn the same.
        for (const { reject } of [...batch, ...this.#waiting.splice(0)]) reject(error);
      }
    }
    this.#isSending = false;
  }

  #takeBatch(): Creation[] {
    const taken = new Set<string>();
    let sum = 0;
    for (const { key, bytes } of this.#waiting) {
      sum += bytes;
      if (taken.size > 0 && (taken.size === MOST_OPERATIONS - 1 || sum > MOST_BYTES || taken.has(key))) break;
      taken.add(key);
    }
    return this.#waiting.splice(0, taken.size);
  }
}

function earlierRevisionIn(response: IResponseOp | undefined): string | undefined {
  const nested = response?.response_txn;
  return nested?.succeeded ? undefined : nested?.responses[0]?.response_range.kvs[0]?.mod_revision;
}

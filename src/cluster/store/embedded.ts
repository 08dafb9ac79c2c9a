import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { FairlotError } from "../../errors.js";
import { type LockedDirectory, lockDirectory } from "../../system/lock.js";
import { Database } from "./database.js";
import type { Change, Listener, Store } from "./store.js";

interface Batch {
  changes: Change[];
  created: Set<string>;
  stored: Promise<void>;
}

/** A store for one process. The writes of one turn of the event loop share a transaction, and its wait for the disk. */
export class EmbeddedStore implements Store {
  readonly mostChanges = 10_000;
  readonly #lock: LockedDirectory;
  readonly #database: Database;
  readonly #followers = new Set<{ prefix: string; listener: Listener }>();
  readonly #announced = new Map<string, Change>();
  #batch: Batch | undefined;
  #isClosed = false;

  constructor(directory: string) {
    this.#lock = lockDirectory(directory, "cluster");
    try {
      this.#database = new Database(join(this.#lock.path, "jobs.db"));
    } catch (error) {
      this.#lock.unlock();
      throw error;
    }
  }

  follow(prefix: string, listener: Listener): Promise<() => void> {
    return Promise.resolve().then(() => {
      listener([...this.#database.list(prefix), ...under(prefix, [...this.#announced.values()])]);
      const follower = { prefix, listener };
      this.#followers.add(follower);
      return () => this.#followers.delete(follower);
    });
  }

  async commit(changes: readonly Change[]): Promise<void> {
    const batch = this.#openBatch();
    for (const change of changes) batch.changes.push(change);
    await batch.stored;
  }

  async create(key: string, value: unknown): Promise<boolean> {
    const batch = this.#openBatch();
    const isNew = !batch.created.has(key) && !this.#database.has(key);
    batch.created.add(key);
    await this.commit(isNew ? [{ key, value }] : []);
    return isNew;
  }

  announce(key: string, value: unknown): Promise<void> {
    this.#announced.set(key, { key, value });
    this.#tell([{ key, value }]);
    return Promise.resolve();
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    await this.#batch?.stored.catch(() => undefined);
    this.#database.close();
    this.#lock.unlock();
  }

  #openBatch(): Batch {
    if (this.#isClosed) throw new FairlotError("CLOSED", "the cluster is closed");
    if (this.#batch) return this.#batch;
    const changes: Change[] = [];
    const stored = nextTurn().then(() => {
      this.#batch = undefined;
      this.#database.write(changes);
      this.#tell(changes);
    });
    return (this.#batch = { changes, created: new Set(), stored });
  }

  #tell(changes: readonly Change[]): void {
    for (const { prefix, listener } of this.#followers) {
      const own = under(prefix, changes);
      try {
        if (own.length > 0) listener(own);
      } catch (bug) {
        // It must not pass for a failed write, which would be tried again.
        process.nextTick(() => {
          throw bug;
        });
      }
    }
  }
}

function under(prefix: string, changes: readonly Change[]): Change[] {
  return changes.filter(({ key }) => key.startsWith(prefix));
}

import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { FairlotError } from "../../../engine/errors.js";
import { messageOf } from "../../../system/failures.js";
import { type LockedDirectory, lockDirectory } from "../../../system/lock.js";
import { DATABASE_FILE } from "../records.js";
import { Database } from "./database.js";
import { Followers, under } from "./followers.js";
import { lackOfRoom, reserveRoom } from "./reserve.js";
import type { Change, Closeable, Listener, Store, StoreStatus, Writer } from "./store.js";

interface Batch {
  changes: Change[];
  created: Set<string>;
  stored: Promise<void>;
}

/** A store for one process. The writes of one turn of the event loop share a transaction, and its wait for the disk. */
export class EmbeddedStore implements Store {
  readonly mostChanges = 10_000;
  readonly mostBytes = Infinity;
  readonly #lock: LockedDirectory;
  readonly #database: Database;
  readonly #followers = new Followers();
  readonly #announced = new Map<string, Change>();
  readonly #handlers = new Map<string, (request: unknown) => unknown>();
  #batch: Batch | undefined;
  #problem: string | undefined;
  #leader: string | undefined;
  #isClosed = false;

  constructor(directory: string) {
    this.#lock = lockDirectory(directory, "cluster");
    try {
      this.#database = new Database(join(this.#lock.path, DATABASE_FILE));
      reserveRoom(join(this.#lock.path, DATABASE_FILE));
    } catch (error) {
      this.#lock.unlock();
      throw error;
    }
  }

  follow(prefix: string, listener: Listener): () => void {
    listener([...this.#database.list(prefix), ...under(prefix, [...this.#announced.values()])]);
    return this.#followers.add(prefix, listener);
  }

  async commit(changes: readonly Change[]): Promise<void> {
    const batch = this.#openBatch();
    for (const change of changes) batch.changes.push(change);
    await batch.stored;
  }

  async create(key: string, value: unknown): Promise<void> {
    const batch = this.#openBatch();
    const isNew = !batch.created.has(key) && !this.#database.has(key);
    const lack = isNew && this.#lackOfRoom();
    if (lack) throw new FairlotError("STORAGE_FAILED", lack);
    batch.created.add(key);
    await this.commit(isNew ? [{ key, value }] : []);
  }

  async ensure(key: string, value: unknown): Promise<unknown> {
    await this.create(key, value);
    return this.read(key);
  }

  read(key: string): Promise<unknown> {
    return Promise.resolve(this.#database.list(key).find((each) => each.key === key)?.value);
  }

  catchUp(): Promise<void> {
    return Promise.resolve();
  }

  announce(key: string, value: unknown): Promise<void> {
    this.#announced.set(key, { key, value });
    this.#followers.tell([{ key, value }]);
    return Promise.resolve();
  }

  withdraw(key: string): Promise<void> {
    if (this.#announced.delete(key)) this.#followers.tell([{ key }]);
    return Promise.resolve();
  }

  campaign(name: string, lead: (writer: Writer) => Promise<Closeable>): Promise<Closeable> {
    this.#leader = name;
    return lead(this);
  }

  async call(address: string, request: unknown): Promise<unknown> {
    const handler = this.#handlers.get(address);
    if (!handler) throw new FairlotError("UNAVAILABLE", "it is not running");
    return await handler(request);
  }

  answer(address: string, handler: (request: unknown) => unknown): () => void {
    this.#handlers.set(address, handler);
    return () => this.#handlers.delete(address);
  }

  status(): StoreStatus {
    return { kind: "embedded", problem: this.#lackOfRoom() ?? this.#problem, leader: this.#leader };
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    await this.#batch?.stored.catch(() => undefined);
    this.#database.close();
    this.#lock.unlock();
  }

  #lackOfRoom(): string | undefined {
    return lackOfRoom(join(this.#lock.path, DATABASE_FILE));
  }

  #openBatch(): Batch {
    if (this.#isClosed) throw new FairlotError("CLOSED", "the cluster is closed");
    if (this.#batch) return this.#batch;
    const changes: Change[] = [];
    const stored = nextTurn().then(() => this.#write(changes));
    return (this.#batch = { changes, created: new Set(), stored });
  }

  #write(changes: readonly Change[]): void {
    this.#batch = undefined;
    if (changes.length === 0) return;
    try {
      this.#database.write(changes);
    } catch (error) {
      this.#problem = messageOf(error);
      throw error;
    }
    this.#problem = undefined;
    this.#followers.tell(changes);
  }
}

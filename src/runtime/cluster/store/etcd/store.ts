import type { Warning } from "../../../../engine/common/warning.js";
import { keys } from "../../records.js";
import type { Change, Claim, Closeable, Listener, Store, StoreStatus, Writer } from "../store.js";
import { Calls } from "./calls.js";
import { Connection, valueOf } from "./connection.js";
import { Creations } from "./creations.js";
import { Election } from "./election.js";
import { preparePrefix } from "./format.js";
import { Lease } from "./lease.js";
import { MOST_BYTES, MOST_OPERATIONS } from "./limits.js";
import { Mirror } from "./mirror.js";
import type { EtcdSettings } from "./options.js";

/** A store that many processes share. Each can follow, and answer in, only its scope: a prefix that it keeps a copy of. */
export class EtcdStore implements Store {
  readonly mostChanges = MOST_OPERATIONS;
  readonly mostBytes = MOST_BYTES;
  readonly #connection: Connection;
  readonly #mirror: Mirror;
  readonly #lease: Lease;
  readonly #creations: Creations;
  readonly #calls: Calls;
  readonly #warn: (warning: Warning) => void;

  private constructor(settings: EtcdSettings, scope: string, warn: (warning: Warning) => void) {
    const connection = (this.#connection = new Connection(settings));
    this.#mirror = new Mirror(connection, scope);
    this.#lease = new Lease(connection, warn);
    this.#creations = new Creations(connection);
    this.#calls = new Calls(connection, this.#mirror, this.#lease);
    this.#warn = warn;
  }

  static async open(settings: EtcdSettings, scope: string, warn: (warning: Warning) => void): Promise<Store> {
    const store = new EtcdStore(settings, scope, warn);
    try {
      await preparePrefix(store.#connection);
      await store.#mirror.open();
      await store.#lease.open();
    } catch (error) {
      await store.close();
      throw error;
    }
    return store;
  }

  follow(prefix: string, listener: Listener): () => void {
    return this.#mirror.follow(prefix, listener);
  }

  async commit(changes: readonly Change[]): Promise<void> {
    const success = changes.map((change) => this.#connection.operationOf(change));
    const { header, responses } = await this.#connection.send("KV.Txn", { success });
    const isSeen = changes.some(({ key, value }, index) => {
      if (!key.startsWith(this.#mirror.scope)) return false;
      return value !== undefined || responses[index]?.response_delete_range.deleted !== "0";
    });
    if (isSeen) await this.#mirror.reach(Number(header.revision));
  }

  async create(key: string, value: unknown): Promise<void> {
    await this.#mirror.reach(await this.#creations.add({ key, value }));
  }

  async catchUp(key: string): Promise<void> {
    const { kvs } = await this.#connection.send("KV.Range", { key: this.#connection.keyOf(key), keys_only: true });
    await this.#mirror.reach(Number(kvs[0]?.mod_revision ?? 0));
  }

  async ensure(key: string, value: unknown): Promise<unknown> {
    const found = await this.#connection.putIfAt(0, { key, value });
    return typeof found === "object" ? valueOf(found) : value;
  }

  async read(key: string): Promise<unknown> {
    const { kvs } = await this.#connection.send("KV.Range", { key: this.#connection.keyOf(key) });
    return kvs[0] && valueOf(kvs[0]);
  }

  announce(key: string, value: Claim, onHeld?: (seconds: number) => void): Promise<void> {
    return this.#lease.announce(key, value, onHeld);
  }

  withdraw(key: string): Promise<void> {
    return this.#lease.withdraw(key);
  }

  campaign(name: string, lead: (writer: Writer) => Promise<Closeable>): Promise<Closeable> {
    const parts = { connection: this.#connection, mirror: this.#mirror, lease: this.#lease };
    return Election.enter({ ...parts, name, lead, warn: this.#warn });
  }

  call(address: string, request: unknown): Promise<unknown> {
    return this.#calls.call(address, request);
  }

  answer(address: string, handler: (request: unknown) => unknown): () => void {
    return this.#calls.answer(address, handler);
  }

  status(): StoreStatus {
    const leader = this.#mirror.get(keys.leader)?.value as { name: string } | undefined;
    return { kind: "etcd", problem: this.#lease.problem, leader: leader?.name };
  }

  async close(): Promise<void> {
    await this.#lease.revoke();
    this.#connection.close();
  }
}

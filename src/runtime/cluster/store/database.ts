import { closeSync, openSync } from "node:fs";
import Libsql from "libsql";
import { show } from "../../../engine/checks.js";
import { FairlotError } from "../../../engine/errors.js";
import { messageOf } from "../../../system/failures.js";
import { FORMAT_VERSION, isKnownFormat } from "../records.js";
import type { Change } from "./store.js";

/** "Flot". */
const APPLICATION_ID = 0x466c6f74;

/** The records in a SQLite file: one table of keys and JSON values, whose rowids are the order of making. */
export class Database {
  readonly #file: string;
  readonly #isForReading: boolean;
  readonly #connection: Libsql.Database;
  readonly #statements: Record<"put" | "remove" | "has" | "list", Libsql.Statement>;

  /** One that is opened only to be read keeps its format. */
  constructor(file: string, { isForReading = false } = {}) {
    this.#file = file;
    this.#isForReading = isForReading;
    let connection: Libsql.Database | undefined;
    try {
      // Jobs' variables may be secrets. SQLite gives its other files the same mode.
      closeSync(openSync(file, "a", 0o600));
      connection = this.#connection = new Libsql(file);
      this.#prepareFile(isForReading);
      this.#statements = {
        put: connection.prepare("INSERT INTO records VALUES (?, ?) ON CONFLICT DO UPDATE SET value = excluded.value"),
        remove: connection.prepare("DELETE FROM records WHERE key = ?"),
        has: connection.prepare("SELECT 1 FROM records WHERE key = ?"),
        list: connection.prepare("SELECT key, value FROM records WHERE key >= ? AND key < ? ORDER BY rowid"),
      };
    } catch (error) {
      connection?.close();
      throw this.#failure("open", error);
    }
  }

  has(key: string): boolean {
    return this.#statements.has.get([key]) !== undefined;
  }

  /** Keys are ASCII. */
  list(prefix: string): Change[] {
    try {
      const rows = this.#statements.list.all([prefix, `${prefix}\x7f`]) as { key: string; value: string }[];
      return rows.map(({ key, value }) => ({ key, value: JSON.parse(value) as unknown }));
    } catch (error) {
      throw this.#failure("read", error);
    }
  }

  /** All or nothing, and on the disk when it returns. */
  write(changes: readonly Change[]): void {
    const { put, remove } = this.#statements;
    try {
      this.#connection.exec("BEGIN IMMEDIATE");
      for (const { key, value } of changes) {
        if (value === undefined) remove.run([key]);
        else put.run([key, JSON.stringify(value)]);
      }
      this.#connection.exec("COMMIT");
    } catch (error) {
      if (this.#connection.inTransaction) this.#connection.exec("ROLLBACK");
      throw this.#failure("write to", error);
    }
  }

  close(): void {
    try {
      // The library keeps the file open until its statements are collected, and would do this only then.
      // A reader must not, since it would take the lock of a server that writes.
      if (!this.#isForReading) this.#connection.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // The log is as safe, and the next opening reads it.
    }
    this.#connection.close();
  }

  #prepareFile(isForReading: boolean): void {
    const number = (query: string): unknown => (this.#connection.prepare(query).raw().get([]) as unknown[])[0];
    const isNew = number("SELECT count(*) FROM sqlite_schema") === 0;
    if (!isNew && number("PRAGMA application_id") !== APPLICATION_ID) throw new Error("it is not Fairlot's");
    const version = isNew ? FORMAT_VERSION : number("PRAGMA user_version");
    if (!isKnownFormat(version)) throw new Error("it is from a newer Fairlot; upgrade");
    this.#connection.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON");
    if (version !== FORMAT_VERSION && !isForReading) this.#connection.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
    if (!isNew) return;
    this.#connection.exec(`BEGIN;
      CREATE TABLE records (key TEXT NOT NULL UNIQUE, value TEXT NOT NULL);
      PRAGMA application_id = ${APPLICATION_ID};
      PRAGMA user_version = ${FORMAT_VERSION};
      COMMIT`);
  }

  #failure(verb: string, cause: unknown): FairlotError {
    const message = `cannot ${verb} the job database ${show(this.#file)}: ${messageOf(cause)}`;
    return new FairlotError("STORAGE_FAILED", message, { cause });
  }
}

import type { Warning } from "../../../engine/warning.js";
import { Alarm } from "../../../system/alarm.js";
import { messageOf } from "../../../system/failures.js";
import { keys } from "../../records.js";
import type { Closeable, Writer } from "../store.js";
import type { Connection } from "./connection.js";
import type { Lease } from "./lease.js";
import type { Mirror } from "./mirror.js";
import { Term } from "./term.js";

const RETRY_MS = 300;

export interface Candidacy {
  connection: Connection;
  mirror: Mirror;
  lease: Lease;
  name: string;
  lead: (writer: Writer) => Promise<Closeable>;
  warn: (warning: Warning) => void;
}

/**
 * Whoever makes the leader's key leads, until it goes with that process's lease. A term begins when the mirror shows the
 * key, since the mirror then has all that the last leader wrote.
 */
export class Election implements Closeable {
  readonly #retry = new Alarm(() => this.#reviewSoon());
  readonly #compaction = new Alarm(() => this.#compact());
  #reign: { term: Term; leader: Closeable } | undefined;
  #reviewing = Promise.resolve();
  #unfollow: (() => void) | undefined;
  #compactTo = 0;

  private constructor(private readonly candidacy: Candidacy) {}

  static async enter(candidacy: Candidacy): Promise<Election> {
    const election = new Election(candidacy);
    let seen: number | undefined = NaN;
    election.#unfollow = candidacy.mirror.follow(keys.leader, () => {
      const createdAt = candidacy.mirror.get(keys.leader)?.createdAt;
      if (createdAt !== seen) election.#reviewSoon();
      seen = createdAt;
    });
    await election.#reviewing;
    return election;
  }

  async close(): Promise<void> {
    this.#unfollow?.();
    this.#unfollow = undefined;
    await this.#reviewing;
    this.#retry.clear();
    await this.#stepDown();
  }

  #reviewSoon(): void {
    this.#reviewing = this.#reviewing
      .then(() => (this.#unfollow ? this.#review() : undefined))
      .catch(() => this.#retry.set(Date.now() + RETRY_MS));
  }

  async #review(): Promise<void> {
    const { connection, mirror, lease, name } = this.candidacy;
    if (this.#reign && this.#reign.term.crown.createdAt !== mirror.get(keys.leader)?.createdAt) {
      this.#reign.term.end();
      await this.#stepDown();
    }
    if (!mirror.get(keys.leader)) await connection.putIfAt(0, { key: keys.leader, value: { name } }, lease.id);
    const crown = mirror.get(keys.leader);
    if (!this.#reign && crown?.lease === lease.id) await this.#begin(new Term(connection, crown));
  }

  async #begin(term: Term): Promise<void> {
    const { connection, lead, warn } = this.candidacy;
    try {
      this.#reign = { term, leader: await lead(term) };
    } catch (error) {
      warn({ code: "CANNOT_LEAD", message: `this server cannot lead: ${messageOf(error)}` });
      const success = [connection.operationOf({ key: keys.leader })];
      await connection.send("KV.Txn", { compare: [connection.isAt(keys.leader, term.crown.changedAt)], success });
      await connection.pause(connection.settings.leaseSeconds * 1000);
      return;
    }
    this.#compactTo = 0;
    this.#compact();
  }

  async #stepDown(): Promise<void> {
    const reign = this.#reign;
    this.#reign = undefined;
    this.#compaction.clear();
    await reign?.leader.close();
  }

  /** By default etcd keeps every revision, until it is full. */
  #compact(): void {
    const { connection, mirror, warn } = this.candidacy;
    const revision = this.#compactTo;
    this.#compactTo = mirror.revision;
    this.#compaction.set(Date.now() + connection.settings.historySeconds * 1000);
    if (revision === 0) return;
    connection.send("KV.Compact", { revision }).catch((error: unknown) => {
      if (!messageOf(error).includes("permission denied")) return;
      this.#compaction.clear();
      warn({ code: "CANNOT_COMPACT", message: "this user may not compact etcd; set its --auto-compaction-retention" });
    });
  }
}

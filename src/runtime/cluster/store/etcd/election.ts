import type { Warning } from "../../../../engine/common/warning.js";
import { Alarm } from "../../../../system/alarm.js";
import { messageOf } from "../../../../system/failures.js";
import { keys } from "../../records.js";
import type { Closeable, Writer } from "../store.js";
import type { Connection } from "./connection.js";
import type { Lease } from "./lease.js";
import type { Entry, Mirror } from "./mirror.js";
import { Term } from "./term.js";

const RETRY_MS = 300;
const COMPACTION_DENIED =
  "etcd lets only its root role compact, from 3.4.42, 3.5.28 and 3.6.9 on; " +
  "unless it runs with --auto-compaction-retention, such as 5m, it will fill up and stop the cluster";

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
  /** The latest, which may have ended. */
  #term: Term | undefined;
  #leader: Closeable | undefined;
  #steppingDown: Promise<void> | undefined;
  #reviewing = Promise.resolve();
  #unfollow: (() => void) | undefined;
  #compactTo = 0;
  #isCompactionDenied = false;
  /** One that cannot lead leaves it to the others for a while. */
  #restUntil = 0;

  private constructor(private readonly candidacy: Candidacy) {}

  static async enter(candidacy: Candidacy): Promise<Election> {
    const election = new Election(candidacy);
    let seen: number | undefined = NaN;
    election.#unfollow = candidacy.mirror.follow(keys.leader, () => {
      const createdAt = candidacy.mirror.get(keys.leader)?.createdAt;
      if (createdAt === seen) return;
      seen = createdAt;
      // At once, since the changes that come with this one may be another leader's.
      if (createdAt !== election.#term?.crown.createdAt) election.#term?.end();
      election.#reviewSoon();
    });
    await election.#reviewing;
    return election;
  }

  async close(): Promise<void> {
    this.#unfollow?.();
    this.#unfollow = undefined;
    await this.#reviewing;
    this.#retry.clear();
    this.#stepDown();
    await this.#steppingDown;
  }

  #reviewSoon(): void {
    this.#reviewing = this.#reviewing
      .then(() => (this.#unfollow ? this.#review() : undefined))
      .catch(() => this.#retry.set(Date.now() + RETRY_MS));
  }

  async #review(): Promise<void> {
    const { connection, mirror, lease, name } = this.candidacy;
    if (this.#term?.hasEnded) this.#stepDown();
    await this.#steppingDown;
    if (this.#leader) return;
    const crown = mirror.get(keys.leader);
    if (!crown) {
      if (Date.now() >= this.#restUntil) await connection.putIfAt(0, { key: keys.leader, value: { name } }, lease.id);
      // A key that comes and goes while the watch is broken may never be reported.
      this.#retry.set(Date.now() + RETRY_MS);
    } else if (crown.createdAt === this.#term?.crown.createdAt) {
      await this.#resign(crown);
    } else if (crown.lease === lease.id) {
      await this.#begin(crown);
    }
  }

  async #begin(crown: Entry): Promise<void> {
    const { connection, lead, warn } = this.candidacy;
    const term = (this.#term = new Term(connection, crown, () => {
      this.#stepDown();
      this.#reviewSoon();
    }));
    try {
      this.#leader = await lead(term);
    } catch (error) {
      warn({ code: "CANNOT_LEAD", message: `this server cannot lead: ${messageOf(error)}` });
      this.#restUntil = Date.now() + connection.settings.leaseSeconds * 1000;
      term.end();
      return;
    }
    this.#compactTo = 0;
    this.#compact();
  }

  #stepDown(): void {
    this.#compaction.clear();
    if (this.#leader) this.#steppingDown = this.#leader.close();
    this.#leader = undefined;
  }

  /** A key serves one term only, since the count of its commits is not known for sure after that. */
  async #resign({ key, createdAt }: Entry): Promise<void> {
    const { connection } = this.candidacy;
    const compare = [connection.wasMadeAt(key, createdAt)];
    await connection.send("KV.Txn", { compare, success: [connection.operationOf({ key })] });
  }

  /** By default etcd keeps every revision, until it is full. */
  #compact(): void {
    const { connection, mirror, warn } = this.candidacy;
    const revision = this.#compactTo;
    this.#compactTo = mirror.revision;
    this.#compaction.set(Date.now() + connection.settings.historySeconds * 1000);
    if (revision === 0) return;
    // It is tried each time, since the role may be granted meanwhile.
    connection.send("KV.Compact", { revision }).then(
      () => (this.#isCompactionDenied = false),
      (error: unknown) => {
        if (this.#isCompactionDenied || !messageOf(error).includes("permission denied")) return;
        this.#isCompactionDenied = true;
        warn({ code: "CANNOT_COMPACT", message: COMPACTION_DENIED });
      },
    );
  }
}

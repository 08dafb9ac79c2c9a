import { uptime } from "node:os";
import { show } from "../../../../engine/checks.js";
import type { Warning } from "../../../../engine/common/warning.js";
import { FairlotError } from "../../../../engine/errors.js";
import { messageOf } from "../../../../system/failures.js";
import { keys } from "../../records.js";
import type { Claim } from "../store.js";
import { type Connection, valueOf } from "./connection.js";

const CLOSE_MS = 1000;
const LEAST_PAUSE_MS = 200;

/** This process's sign of life. If it lapses, a new one is taken, and what was announced under it is announced again. */
export class Lease {
  id = "";
  /** Why the last renewal failed. */
  problem: string | undefined;
  /** With the lease under which each is stored. */
  readonly #claims = new Map<string, { value: Claim; lease: string }>();
  readonly #onHeld = new Map<string, (seconds: number) => void>();
  /** By `uptime()`, which counts a suspend as etcd does, and as `performance.now()` does not. */
  #renewedAt = uptime();
  #isRevoked = false;

  constructor(
    private readonly connection: Connection,
    private readonly warn: (warning: Warning) => void,
  ) {}

  async open(): Promise<void> {
    await this.#grant();
    void this.#keep();
  }

  /** Another holder may have just died, so its lease gets time to lapse. */
  async announce(key: string, value: Claim, onHeld?: (seconds: number) => void): Promise<void> {
    const giveUpAt = performance.now() + 1000 * (this.connection.settings.leaseSeconds + 2);
    while (!(await this.#claim(key, value))) {
      if (performance.now() > giveUpAt) throw new FairlotError("DUPLICATE_ID", `another process has ${show(key)}`);
      await this.connection.pause();
    }
    if (onHeld) this.#onHeld.set(key, onHeld);
    this.#tellHeld();
  }

  async withdraw(key: string): Promise<void> {
    const { connection } = this;
    const lease = this.#claims.get(key)?.lease;
    if (lease === undefined) return;
    this.#onHeld.delete(key);
    const compare = [{ key: connection.keyOf(key), target: "Lease", result: "Equal", lease } as const];
    await connection.send("KV.Txn", { compare, success: [connection.operationOf({ key })] });
    this.#claims.delete(key);
  }

  /** So that the others need not wait for it to lapse. */
  async revoke(): Promise<void> {
    if (this.#isRevoked || this.id === "") return;
    this.#isRevoked = true;
    await this.connection
      .send("Lease.LeaseRevoke", { ID: this.id }, { tryMs: CLOSE_MS, patienceMs: CLOSE_MS })
      .catch(() => undefined);
  }

  async #grant(): Promise<void> {
    this.id = (await this.connection.send("Lease.LeaseGrant", { TTL: this.connection.settings.leaseSeconds })).ID;
  }

  async #keep(): Promise<void> {
    const { connection } = this;
    const periodMs = (connection.settings.leaseSeconds * 1000) / 3;
    for (;;) {
      await connection.pause(Math.max(periodMs - 1000 * (uptime() - this.#renewedAt), LEAST_PAUSE_MS));
      const problem = await this.#renew(periodMs).catch(messageOf);
      if (this.#isRevoked) return;
      if (problem !== undefined && this.problem === undefined) {
        this.warn({ code: "STORAGE_FAILED", message: `${problem}; running tasks go on` });
      }
      this.problem = problem;
    }
  }

  async #renew(periodMs: number): Promise<string | undefined> {
    const limits = { tryMs: Math.min(Math.max(periodMs, 1000), 3000), patienceMs: periodMs };
    const sentAt = uptime();
    const { TTL } = await this.connection.send("Lease.LeaseKeepAlive", { ID: this.id }, limits);
    if (this.#isRevoked) return undefined;
    if (Number(TTL) <= 0) {
      await this.#grant();
      this.warn({ code: "LEASE_LAPSED", message: "this process was out of touch with etcd for longer than its lease" });
    }
    this.#renewedAt = sentAt;
    for (const [key, { value, lease }] of this.#claims) {
      if (lease !== this.id && !(await this.#claim(key, value))) return `another process has taken ${show(key)}`;
    }
    this.#tellHeld();
    await this.connection.probe(keys.format, limits);
    return undefined;
  }

  /** It counts from when the renewal was sent, since etcd counts from no earlier. */
  #tellHeld(): void {
    const seconds = this.connection.settings.leaseSeconds - (uptime() - this.#renewedAt);
    for (const [key, onHeld] of this.#onHeld) if (this.#claims.get(key)?.lease === this.id) onHeld(seconds);
  }

  async #claim(key: string, value: Claim): Promise<boolean> {
    const lease = this.id;
    let found = await this.connection.putIfAt(0, { key, value }, lease);
    if (typeof found === "object" && (valueOf(found) as Claim | undefined)?.holder === value.holder) {
      found = await this.connection.putIfAt(found.mod_revision, { key, value }, lease);
    }
    if (found === "stored") this.#claims.set(key, { value, lease });
    return found === "stored";
  }
}

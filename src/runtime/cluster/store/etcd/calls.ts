import { randomUUID } from "node:crypto";
import { type ErrorCode, FairlotError } from "../../../../engine/errors.js";
import { messageOf } from "../../../../system/failures.js";
import { keys } from "../../records.js";
import type { Change } from "../store.js";
import type { Connection } from "./connection.js";
import type { Lease } from "./lease.js";
import { MOST_BYTES, PATIENCE_MS } from "./limits.js";
import type { Mirror } from "./mirror.js";

type Handler = (request: unknown) => unknown;
type Reply = { answer: unknown } | { code: ErrorCode; message: string };
type Message = { request: unknown } | Reply;

/** A request is a key under the caller's lease. The answer replaces its value, and the caller removes it. */
export class Calls {
  readonly #handlers = new Map<string, Handler>();

  constructor(
    private readonly connection: Connection,
    private readonly mirror: Mirror,
    private readonly lease: Lease,
  ) {}

  async call(address: string, request: unknown): Promise<unknown> {
    if (address === keys.leaderCalls && this.#handlers.has(address)) await this.#catchUp(address);
    const handler = this.#handlers.get(address);
    if (handler) return await handler(request);
    const { connection } = this;
    const key = address + randomUUID();
    let settle: (reply?: Reply) => void;
    const replied = new Promise<Reply | undefined>((resolve) => (settle = resolve));
    const giveUp = (): void => settle();
    const stop = this.mirror.notice(key, (changes) => {
      for (const { value } of changes) if (value && !("request" in (value as Message))) settle(value as Reply);
    });
    // Long enough for another leader to take over.
    const timer = setTimeout(giveUp, connection.settings.leaseSeconds * 1000 + PATIENCE_MS);
    connection.closed.addEventListener("abort", giveUp);
    try {
      await connection.putIfAt(0, { key, value: { request } }, this.lease.id);
      const reply = await replied;
      if (!reply) throw new FairlotError("UNAVAILABLE", "it did not answer in time");
      if ("code" in reply) throw new FairlotError(reply.code, reply.message);
      return reply.answer;
    } finally {
      stop();
      clearTimeout(timer);
      connection.closed.removeEventListener("abort", giveUp);
      connection.send("KV.Txn", { success: [connection.operationOf({ key })] }).catch(() => undefined);
    }
  }

  answer(address: string, handler: Handler): () => void {
    this.#handlers.set(address, handler);
    const unfollow = this.mirror.follow(address, (changes) => {
      // A caller whose answer is lost will time out.
      for (const change of changes) this.#reply(change, handler).catch(() => undefined);
    });
    return () => (unfollow(), this.#handlers.delete(address));
  }

  /**
   * Another's request reaches the leader behind all that was stored before it, and this does as much for its own.
   * Without etcd, it answers from what it has.
   */
  async #catchUp(address: string): Promise<void> {
    const { connection, mirror, lease } = this;
    if (lease.problem !== undefined) return;
    const key = `${address}mark`;
    try {
      const latest = await connection.send("KV.Range", { key: connection.keyOf(key), keys_only: true });
      if (Number(latest.header.revision) <= mirror.revision) return;
      // That revision may be of another prefix, and would never be reported.
      const success = [connection.operationOf({ key, value: {} }, { lease: lease.id })];
      await mirror.reach(Number((await connection.send("KV.Txn", { success })).header.revision));
    } catch (error) {
      if (!(error instanceof FairlotError)) throw error;
    }
  }

  async #reply({ key, value }: Change, handler: Handler): Promise<void> {
    const { connection } = this;
    const message = value as Message | undefined;
    if (!message || !("request" in message)) return;
    let reply: Reply;
    try {
      // After the other listeners have had the changes that came with it.
      reply = { answer: await Promise.resolve(message.request).then(handler) };
      if (Buffer.byteLength(JSON.stringify(reply)) > MOST_BYTES) {
        throw new FairlotError("LIMIT_EXCEEDED", "the answer is too large to pass through etcd; ask the leader itself");
      }
    } catch (error) {
      reply = { code: error instanceof FairlotError ? error.code : "UNAVAILABLE", message: messageOf(error) };
    }
    await connection.send("KV.Txn", {
      compare: [{ key: connection.keyOf(key), target: "Version", result: "Equal", version: 1 }],
      success: [connection.operationOf({ key, value: reply }, { ignore_lease: true })],
    });
  }
}

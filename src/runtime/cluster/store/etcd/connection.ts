import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type ServiceError, status } from "@grpc/grpc-js";
import type { ICompare, IKeyValue, IRequestOp } from "etcd3";
import { FairlotError } from "../../../../engine/errors.js";
import { messageOf } from "../../../../system/failures.js";
import type { Change } from "../store.js";
import { PATIENCE_MS, TRY_MS } from "./limits.js";
import { Link, type Methods } from "./link.js";
import { LoginBackoff } from "./login-backoff.js";
import type { EtcdSettings } from "./options.js";

const PAUSE_MS = 200;

/** Neither another member nor another try would help. */
const FINAL =
  /permission denied|authentication failed|space exceeded|too large|too many op|compacted|future rev|not found/;
/** A new login may help: the token has expired, rights have changed, or authentication has been switched on. */
const STALE_LOGIN = /invalid auth token|revision of auth store is old|user name is empty/;
/** Some versions refuse a watch with an expired token as if it lacked the right. */
const REFUSED_LOGIN = new RegExp(`${STALE_LOGIN.source}|authentication failed|permission denied`);

const HINTS: [RegExp, string][] = [
  [/space exceeded/, "compact and defragment etcd, or raise its quota, and then disarm its alarm"],
  [/too many op|too large/, "Fairlot needs etcd's --max-txn-ops and --max-request-bytes at their defaults or more"],
  [/alert.* (certificate|unknown ca)/, "give a certFile and keyFile that etcd trusts"],
  [/unable to verify|self.signed/, "give the caFile that signed etcd's certificate"],
  [/^Failed to connect$/, "see that its URL has the right one of http:// and https://"],
  [/user name is empty/, "give etcd's user and password"],
  [/permission denied/, "the user needs to read and write the whole prefix"],
];

interface Limits {
  tryMs?: number;
  patienceMs?: number;
}

/** Requests to whichever member answers. One may be sent twice, so each must be safe to repeat. */
export class Connection {
  readonly #closed = new AbortController();
  readonly #backoff = new LoginBackoff();
  #link: Link | undefined;
  #turn: number;
  #wasFull = false;

  constructor(readonly settings: EtcdSettings) {
    setMaxListeners(0, this.closed);
    this.#turn = Math.floor(Math.random() * settings.members.length);
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  get link(): Link {
    if (this.closed.aborted) throw new FairlotError("CLOSED", "the cluster is closed");
    const { failure, waitMs } = this.#backoff;
    if (failure && waitMs > 0) throw failure;
    const { members } = this.settings;
    return (this.#link ??= new Link(members[this.#turn++ % members.length] ?? "", this.settings));
  }

  async send<Name extends keyof Methods>(
    name: Name,
    request: Methods[Name][0],
    { tryMs = TRY_MS, patienceMs = PATIENCE_MS }: Limits = {},
  ): Promise<Methods[Name][1]> {
    const giveUpAt = performance.now() + patienceMs;
    for (let tries = 1; ; tries++) {
      if (this.#backoff.waitMs > 0) await this.#awaitBackoff(giveUpAt);
      const { link } = this;
      try {
        const response = await link.send(name, request, Date.now() + tryMs);
        // Older versions ask for no login with leases.
        if (name.startsWith("KV.")) this.#backoff.noteSuccess();
        return response;
      } catch (error) {
        const { code, message } = error as Partial<ServiceError>;
        const isFinal = code !== status.UNAVAILABLE && FINAL.test(message ?? "");
        if (message?.includes("space exceeded")) this.#wasFull = true;
        if (!isFinal || message?.includes("authentication")) this.drop(link, error);
        const isRefusedAgain = tries > 2 && STALE_LOGIN.test(message ?? "");
        if (isFinal || isRefusedAgain || performance.now() > giveUpAt) throw failure(link, error);
      }
      if (tries >= this.settings.members.length) await this.pause();
    }
  }

  /**
   * Rejects unless the member is up to date. One whose disk hangs still passes on a lease's renewals, while its watches
   * are silent. After etcd has been full, it also rejects until writes are taken again.
   */
  async probe(key: string, limits: Limits): Promise<void> {
    await this.send("KV.Range", { key: this.keyOf(key), keys_only: true }, limits);
    if (!this.#wasFull) return;
    const never = this.isAt(key, -1);
    await this.send("KV.Txn", { compare: [never], success: [this.operationOf({ key, value: null })] }, limits);
    this.#wasFull = false;
  }

  /** The next request goes to the next member. */
  drop(link: Link, cause?: unknown): void {
    if (link !== this.#link) return;
    if (cause && REFUSED_LOGIN.test(messageOf(cause))) this.#backoff.noteRefusal(failure(link, cause));
    this.#link = undefined;
    link.close();
  }

  /** It ends early on `close`. */
  async pause(ms = PAUSE_MS): Promise<void> {
    await sleep(ms, undefined, { signal: this.closed }).catch(() => undefined);
  }

  close(): void {
    this.#closed.abort();
    if (this.#link) this.drop(this.#link);
  }

  keyOf(key: string): Buffer {
    return Buffer.from(this.settings.prefix + key);
  }

  /** Our keys are ASCII. */
  rangeOf(prefix: string): { key: Buffer; range_end: Buffer } {
    return { key: this.keyOf(prefix), range_end: this.keyOf(`${prefix}\x7f`) };
  }

  operationOf({ key, value }: Change, terms: { lease?: string; ignore_lease?: boolean } = {}): IRequestOp {
    if (value === undefined) return { request_delete_range: { key: this.keyOf(key) } };
    return { request_put: { key: this.keyOf(key), value: Buffer.from(JSON.stringify(value)), ...terms } };
  }

  /** That the key was last changed at this revision; 0 is that it is not there. */
  isAt(key: string, revision: number | string): ICompare {
    return { key: this.keyOf(key), target: "Mod", result: "Equal", mod_revision: revision };
  }

  wasMadeAt(key: string, revision: number): ICompare {
    return { key: this.keyOf(key), target: "Create", result: "Equal", create_revision: revision };
  }

  /** Returns what is there instead, if the key is not as expected. */
  async putIfAt(revision: number | string, change: Change, lease = "0"): Promise<IKeyValue | "stored" | undefined> {
    const { succeeded, responses } = await this.send("KV.Txn", {
      compare: [this.isAt(change.key, revision)],
      success: [this.operationOf(change, { lease })],
      failure: [{ request_range: { key: this.keyOf(change.key) } }],
    });
    return succeeded ? "stored" : responses[0]?.response_range.kvs[0];
  }

  /** It does not wait at all for one that ends too late. */
  async #awaitBackoff(giveUpAt: number): Promise<void> {
    while (this.#backoff.waitMs > 0 && performance.now() + this.#backoff.waitMs < giveUpAt && !this.closed.aborted) {
      await this.pause(Math.ceil(this.#backoff.waitMs));
    }
  }
}

/** Undefined if it is not JSON, and so not ours. */
export function valueOf({ value }: IKeyValue): unknown {
  try {
    return JSON.parse(value.toString());
  } catch {
    return undefined;
  }
}

function failure({ member }: Link, cause: unknown): FairlotError {
  const { code, details = messageOf(cause) } = cause as Partial<ServiceError>;
  const text = details
    .replace(/^.*Last error: (Error: )?|\s*\(\d{4}-[^)]*Z\)|\.? Resolution note:.*$/gs, "")
    .replace(/^.*SSL routines:[^:]*:([^:]*):.*$/s, "$1");
  const problem = code === status.DEADLINE_EXCEEDED ? "no answer in time" : text;
  const hint = HINTS.find(([pattern]) => pattern.test(problem))?.[1];
  return new FairlotError("STORAGE_FAILED", `etcd at ${member}: ${problem}${hint ? `; ${hint}` : ""}`, { cause });
}

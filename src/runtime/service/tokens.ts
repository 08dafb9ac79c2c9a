import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { checkName } from "../cluster/job-spec.js";
import type { Store } from "../cluster/store/store.js";
import { omit } from "../schema.js";
import type { IssuedToken, Token, TokenRequest } from "./api.js";
import { HttpError } from "./errors.js";

const PREFIX = "tokens/";
const ID = /^[0-9a-f]{16}$/;
const TOKEN = /^fairlot_([0-9a-f]{16})_[\w-]{43}$/;
const MOST_TOKENS = 10_000;
/** Anyone can show an unknown token, and must not be able to flood etcd by that. */
const MOST_LOOK_UPS = 16;

/** Stored under `tokens/ID/token`. */
interface TokenRecord extends Token {
  /** A secret has 256 random bits, so it needs no salt and no slow hash. */
  sha256: string;
}

export function newTokenId(): string {
  return randomBytes(8).toString("hex");
}

export function isTokenId(text: string): boolean {
  return ID.test(text);
}

export function isToken(text: string): boolean {
  return TOKEN.test(text);
}

function keyOf(id: string): string {
  return `${PREFIX}${id}/token`;
}

function hashOf(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}

function describe(record: TokenRecord): Token {
  return omit(record, ["sha256"]);
}

/** The cluster's tokens. They are checked against a copy in memory, which outlasts a failure of the store. */
export class Tokens {
  readonly #records = new Map<string, TokenRecord>();
  readonly #lookUps = new Map<string, Promise<void>>();

  constructor(private readonly store: Store) {
    store.follow(PREFIX, (changes) => {
      for (const { key, value } of changes) {
        if (value === undefined) this.#records.delete(key);
        else this.#records.set(key, value as TokenRecord);
      }
    });
  }

  list(): Token[] {
    return Array.from(this.#records.values(), describe);
  }

  /** It may have expired. */
  async verify(token: string): Promise<Token | undefined> {
    const id = TOKEN.exec(token)?.[1];
    const record = id === undefined ? undefined : await this.#find(id);
    return record && timingSafeEqual(hashOf(token), Buffer.from(record.sha256, "hex")) ? describe(record) : undefined;
  }

  /** One that has this id already is revoked by the same write. */
  async issue(request: TokenRequest, id = newTokenId()): Promise<IssuedToken> {
    const { user, admin = false, expiresInSeconds, ...rest } = request;
    const createdAt = Date.now();
    const expiresAt = expiresInSeconds === undefined ? undefined : createdAt + Math.ceil(1000 * expiresInSeconds);
    const issued = { id, user: checkName("user", user), admin, ...rest, createdAt, expiresAt };
    if (this.#records.size >= MOST_TOKENS && !this.#records.has(keyOf(id))) {
      throw new HttpError(429, "LIMIT_EXCEEDED", `there are ${MOST_TOKENS} tokens, which is the most; revoke some`);
    }
    const token = `fairlot_${id}_${randomBytes(32).toString("base64url")}`;
    const record: TokenRecord = { ...issued, sha256: hashOf(token).toString("hex") };
    await this.store.commit([{ key: keyOf(id), value: record }]);
    return { ...issued, token };
  }

  /** Undefined if there is none. */
  async revoke(id: string): Promise<Token | undefined> {
    if (!isTokenId(id)) return undefined;
    await this.store.catchUp(keyOf(id));
    const record = this.#records.get(keyOf(id));
    if (record) await this.store.commit([{ key: keyOf(id) }]);
    return record && describe(record);
  }

  /** Another server may have only just issued it. */
  async #find(id: string): Promise<TokenRecord | undefined> {
    const key = keyOf(id);
    if (this.#records.has(key) || this.store.status().problem !== undefined) return this.#records.get(key);
    if (!this.#lookUps.has(key) && this.#lookUps.size < MOST_LOOK_UPS) {
      // Whoever has no valid token is not told of the store's troubles.
      const lookUp = this.store.catchUp(key).catch(() => undefined);
      this.#lookUps.set(
        key,
        lookUp.finally(() => this.#lookUps.delete(key)),
      );
    }
    await this.#lookUps.get(key);
    return this.#records.get(key);
  }
}

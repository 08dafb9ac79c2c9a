import type { IKeyValue, IRangeResponse, IWatchResponse } from "etcd3";
import { FairlotError } from "../../../../engine/errors.js";
import { messageOf } from "../../../../system/failures.js";
import { Followers, under } from "../followers.js";
import type { Change, Listener } from "../store.js";
import { type Connection, valueOf } from "./connection.js";
import { PATIENCE_MS } from "./limits.js";

const PAGE_KEYS = 2000;

export interface Entry extends Change {
  createdAt: number;
  changedAt: number;
  /** How many times it has been written. */
  version: number;
  lease: string;
}

/** A copy of all that is under a prefix, which one watch keeps up to date. */
export class Mirror {
  /** All changes up to this one are in the copy. */
  revision = 0;
  readonly #followers = new Followers();
  /** In the order of making. */
  #entries = new Map<string, Entry>();
  #waiters: { revision: number; resolve: () => void }[] = [];

  constructor(
    private readonly connection: Connection,
    readonly scope: string,
  ) {}

  async open(): Promise<void> {
    await this.#list();
    void this.#keepUp();
  }

  get(key: string): Entry | undefined {
    return this.#entries.get(key);
  }

  follow(prefix: string, listener: Listener): () => void {
    listener(under(prefix, [...this.#entries.values()]));
    return this.notice(prefix, listener);
  }

  /** As `follow`, but only for what changes from now on. */
  notice(prefix: string, listener: Listener): () => void {
    return this.#followers.add(prefix, listener);
  }

  /** Only for a revision that changed something in the scope, since no other is reported. */
  async reach(revision: number): Promise<void> {
    if (revision <= this.revision) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve, reject) => {
      const late = (): void => {
        this.#waiters = this.#waiters.filter((each) => each !== waiter);
        reject(new FairlotError("STORAGE_FAILED", "etcd has the change, but has not reported it back in time"));
      };
      timer = setTimeout(late, PATIENCE_MS);
      const waiter = { revision, resolve };
      this.#waiters.push(waiter);
    }).finally(() => clearTimeout(timer));
  }

  /** The lease reports an outage, so this just tries again. */
  async #keepUp(): Promise<void> {
    const { connection } = this;
    for (let hasGap = false, isFirst = true; !connection.closed.aborted; isFirst = false) {
      try {
        if (hasGap || (!isFirst && !(await this.#hasSameHistory()))) await this.#list();
        hasGap = false;
        hasGap = await this.#watch();
      } catch {
        await connection.pause();
      }
    }
  }

  /** An etcd that was restored from a snapshot may have passed this revision again, by other changes. */
  async #hasSameHistory(): Promise<boolean> {
    let newest: Entry | undefined;
    for (const entry of this.#entries.values()) if (entry.changedAt > (newest?.changedAt ?? 0)) newest = entry;
    if (!newest) return true;
    const request = { key: this.connection.keyOf(newest.key), revision: this.revision, keys_only: true };
    try {
      const { kvs } = await this.connection.send("KV.Range", request);
      return Number(kvs[0]?.mod_revision) === newest.changedAt;
    } catch (error) {
      if (/compacted|future revision/.test(messageOf(error))) return false;
      throw error;
    }
  }

  /** Resolves to true once the history that it needs is gone. */
  async #watch(): Promise<boolean> {
    const { connection } = this;
    const { link } = connection;
    try {
      const watch = await link.watch(Date.now() + PATIENCE_MS);
      // Not from the next one: some versions of etcd leave out the removals of the revision that they compacted to.
      watch.write({ create_request: { ...connection.rangeOf(this.scope), start_revision: this.revision } });
      for await (const response of watch as AsyncIterable<IWatchResponse>) {
        const isBehind = response.created && !response.canceled && Number(response.header.revision) < this.revision;
        if (Number(response.compact_revision) > 0 || isBehind) return (watch.cancel(), true);
        if (response.canceled) throw new Error(response.cancel_reason);
        this.#note(response);
      }
      throw new Error("the watch has ended");
    } catch (error) {
      connection.drop(link, error);
      throw error;
    }
  }

  #note({ events }: IWatchResponse): void {
    const changes: Change[] = [];
    let revision = this.revision;
    for (const { kv } of events) {
      const entry = this.#entryOf(kv);
      if (entry.changedAt <= this.revision) continue;
      revision = entry.changedAt;
      if (entry.value === undefined) this.#entries.delete(entry.key);
      else this.#entries.set(entry.key, entry);
      changes.push(entry);
    }
    this.#advance(revision, changes);
  }

  /** Reads all pages at one revision, and reports how that differs from the copy. */
  async #list(): Promise<void> {
    const { connection } = this;
    const found: Entry[] = [];
    const request = { ...connection.rangeOf(this.scope), limit: PAGE_KEYS, revision: 0 };
    for (let page: IRangeResponse | undefined; !page || page.more;) {
      page = await connection.send("KV.Range", request, { tryMs: PATIENCE_MS });
      for (const kv of page.kvs) found.push(this.#entryOf(kv));
      request.revision ||= Number(page.header.revision);
      request.key = Buffer.concat([page.kvs.at(-1)?.key ?? request.key, Buffer.alloc(1)]);
    }
    const sound = found.filter(({ value }) => value !== undefined).sort((a, b) => a.createdAt - b.createdAt);
    const before = this.#entries;
    this.#entries = new Map(sound.map((entry) => [entry.key, entry]));
    const gone = [...before.values()].filter((entry) => !livesOn(entry, this.get(entry.key)));
    const changed = sound.filter(({ key, changedAt }) => before.get(key)?.changedAt !== changedAt);
    this.#advance(request.revision, [...gone.map(({ key }) => ({ key })), ...changed]);
  }

  #advance(revision: number, changes: readonly Change[]): void {
    this.revision = revision;
    this.#followers.tell(changes);
    for (const waiter of this.#waiters) if (waiter.revision <= revision) waiter.resolve();
    this.#waiters = this.#waiters.filter((waiter) => waiter.revision > revision);
  }

  #entryOf(kv: IKeyValue): Entry {
    const key = kv.key.toString().slice(this.connection.settings.prefix.length);
    const value = kv.value.length === 0 ? undefined : valueOf(kv);
    const [createdAt, changedAt] = [Number(kv.create_revision), Number(kv.mod_revision)];
    return { key, value, createdAt, changedAt, version: Number(kv.version), lease: kv.lease };
  }
}

function livesOn(before: Entry, now: Entry | undefined): boolean {
  return now?.createdAt === before.createdAt && now.changedAt >= before.changedAt && now.version >= before.version;
}

/** A key's new value, as plain data. Without one, the key is removed. */
export interface Change {
  key: string;
  value?: unknown;
}

export type Listener = (changes: readonly Change[]) => void;

export interface Closeable {
  close(): Promise<void>;
}

export interface Writer {
  /** The most changes in one commit, and the most bytes in their keys and values as JSON. */
  readonly mostChanges: number;
  readonly mostBytes: number;
  /** All or nothing. No key may come twice. After CLOSED, no later commit will succeed. */
  commit(changes: readonly Change[]): Promise<void>;
}

/** Whoever has the same `holder` is the same process, or its successor. */
export interface Claim {
  holder?: string | undefined;
}

export interface StoreStatus {
  kind: "embedded" | "etcd";
  /** Why it cannot be written now. */
  problem: string | undefined;
  /** The name of the server that leads. */
  leader: string | undefined;
}

/**
 * Where a cluster keeps its records, and the only way that its parts talk to each other. A write resolves once it is
 * safe, and this process's listeners have had it. One that rejects may yet take effect, even after later ones.
 */
export interface Store extends Writer, Closeable {
  /**
   * Gives the listener all that is under the prefix, in the order the keys were made, and later each change, in order,
   * until the returned function is called. After an outage it may get only the sum of the changes, removals first.
   * A key that a restore has set back counts as removed and made anew.
   */
  follow(prefix: string, listener: Listener): () => void;
  /** Leaves a key that is there already as it is. */
  create(key: string, value: unknown): Promise<void>;
  /** Resolves once the listeners have had what any process has stored under the key. */
  catchUp(key: string): Promise<void>;
  /** As `create`, for a key in any scope. Resolves to the value that stands, which listeners may not have had yet. */
  ensure(key: string, value: unknown): Promise<unknown>;
  /** For a key in any scope. */
  read(key: string): Promise<unknown>;
  /**
   * Keeps a key set while this process lives and is in touch. It rejects with DUPLICATE_ID if another holder has it.
   * If the key can lapse, `onHeld` is told, again and again, for how many seconds it is sure to stay.
   */
  announce(key: string, value: Claim, onHeld?: (seconds: number) => void): Promise<void>;
  /** Undoes `announce`, if that is still to do. */
  withdraw(key: string): Promise<void>;
  /**
   * Calls `lead` each time that this process becomes the leader, and closes its result when that ends. The writer
   * works only until then, and never lets a commit overtake another, if a failed one is repeated before the next.
   */
  campaign(name: string, lead: (writer: Writer) => Promise<Closeable>): Promise<Closeable>;
  /** Asks whichever process answers at the address. For what is not worth storing; it may be answered twice. */
  call(address: string, request: unknown): Promise<unknown>;
  answer(address: string, handler: (request: unknown) => unknown): () => void;
  status(): StoreStatus;
}

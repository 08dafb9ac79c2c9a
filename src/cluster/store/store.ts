/** A key's new value, as plain data. Without one, the key is removed. */
export interface Change {
  key: string;
  value?: unknown;
}

export type Listener = (changes: readonly Change[]) => void;

/**
 * Where a cluster keeps its records, and the only way that its parts talk to each other. A write resolves once it is
 * safe, and this process's listeners have had it. One that rejects may yet have taken effect.
 */
export interface Store {
  /** The most changes in one commit. */
  readonly mostChanges: number;
  /**
   * Gives the listener all that is under the prefix, in the order the keys were made, and then resolves. After that it
   * gets each change, in order, until the returned function is called.
   */
  follow(prefix: string, listener: Listener): Promise<() => void>;
  /** All or nothing. No key may come twice. */
  commit(changes: readonly Change[]): Promise<void>;
  /** False if the key is there already. */
  create(key: string, value: unknown): Promise<boolean>;
  /** Sets a key that is removed when this process closes the store or dies. */
  announce(key: string, value: unknown): Promise<void>;
  close(): Promise<void>;
}

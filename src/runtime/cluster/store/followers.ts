import type { Change, Listener } from "./store.js";

export class Followers {
  readonly #all = new Set<{ prefix: string; listener: Listener }>();

  add(prefix: string, listener: Listener): () => void {
    const follower = { prefix, listener };
    this.#all.add(follower);
    return () => this.#all.delete(follower);
  }

  /** One that is added meanwhile has started from the state after these changes. */
  tell(changes: readonly Change[]): void {
    for (const follower of [...this.#all]) {
      const own = under(follower.prefix, changes);
      try {
        if (own.length > 0 && this.#all.has(follower)) follower.listener(own);
      } catch (bug) {
        // It must not pass for a failure of the store, which would be tried again.
        process.nextTick(() => {
          throw bug;
        });
      }
    }
  }
}

export function under(prefix: string, changes: readonly Change[]): readonly Change[] {
  return prefix === "" ? changes : changes.filter(({ key }) => key.startsWith(prefix));
}

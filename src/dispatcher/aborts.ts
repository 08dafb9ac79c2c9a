// One listener on a signal, however many requests share it. Node warns from the eleventh, and removes each by a search.

export interface Abortable {
  abort(reason: unknown): void;
}

const followers = new WeakMap<AbortSignal, Set<Abortable>>();

function onAbort(this: AbortSignal): void {
  const all = followers.get(this) ?? [];
  followers.delete(this);
  for (const follower of all) follower.abort(this.reason);
}

/** The signal must not have aborted yet. */
export function follow(signal: AbortSignal, follower: Abortable): void {
  const known = followers.get(signal);
  if (known) {
    known.add(follower);
  } else {
    signal.addEventListener("abort", onAbort, { once: true });
    followers.set(signal, new Set<Abortable>().add(follower));
  }
}

export function unfollow(signal: AbortSignal, follower: Abortable): void {
  const known = followers.get(signal);
  if (!known?.delete(follower) || known.size > 0) return;
  followers.delete(signal);
  signal.removeEventListener("abort", onAbort);
}

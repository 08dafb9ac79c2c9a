const FIRST_MS = 500;
const LONGEST_MS = 30_000;

/** Each login costs etcd a bcrypt hash, so many processes that retry a refused one at once can bring it down. */
export class LoginBackoff {
  /** The last refusal. */
  failure: Error | undefined;
  #refusals = 0;
  #until = 0;

  /** Until the next login may be tried. */
  get waitMs(): number {
    return Math.max(0, this.#until - performance.now());
  }

  /** The first costs no wait, since a token that has expired is only to be renewed. */
  noteRefusal(failure: Error): void {
    this.failure = failure;
    const ms = this.#refusals === 0 ? 0 : Math.min(FIRST_MS * 2 ** (this.#refusals - 1), LONGEST_MS);
    this.#refusals++;
    // Processes that were refused together must not return together.
    this.#until = performance.now() + ms * (0.75 + Math.random() / 4);
  }

  noteSuccess(): void {
    this.#refusals = 0;
  }
}

const INTERVAL_MS = 2000;
const LONGEST_INTERVAL_MS = 15_000;
/** A large cluster is asked less often, so that an open page takes little of the server's time. */
const REST_PER_WORK = 10;

export type Report = (source: Poller, failure?: unknown) => void;

/** Runs an update again and again, one at a time, while the page can be seen. */
export class Poller {
  #current = new AbortController();
  #timer: number | undefined;

  /** An update must change nothing once its signal has aborted; a fetch with that signal sees to it. */
  constructor(
    private readonly update: (signal: AbortSignal) => Promise<void>,
    private readonly report: Report,
  ) {
    document.addEventListener("visibilitychange", this.refresh);
  }

  /** Starts, or starts over: an answer that is on its way may be to an earlier question. */
  readonly refresh = (): void => {
    clearTimeout(this.#timer);
    this.#current.abort();
    this.#current = new AbortController();
    if (!document.hidden) void this.#run(this.#current.signal);
  };

  async #run(signal: AbortSignal): Promise<void> {
    const startedAt = performance.now();
    const failure = await this.update(signal).catch((error: unknown) => error);
    if (signal.aborted) return;
    this.report(this, failure);
    const restMs = failure ? 0 : Math.min(REST_PER_WORK * (performance.now() - startedAt), LONGEST_INTERVAL_MS);
    this.#timer = setTimeout(this.refresh, Math.max(INTERVAL_MS, restMs));
  }
}

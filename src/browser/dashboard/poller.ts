import { Overdue } from "./api.js";

const INTERVAL_MS = 2000;
const LONGEST_INTERVAL_MS = 15_000;
/** A large cluster is asked less often, so that an open page takes little of the server's time. */
const REST_PER_WORK = 10;

export type Report = (source: Poller, failure?: unknown) => void;

interface Pace {
  intervalMs?: number;
  /** An update that takes longer is reported as overdue, and goes on. */
  patienceMs?: number;
}

/** Runs an update again and again, one at a time, while the page can be seen. */
export class Poller {
  #current = new AbortController();
  #timer: number | undefined;
  #lastWorkMs = 0;

  /** An update must change nothing once its signal has aborted; a fetch with that signal sees to it. */
  constructor(
    private readonly update: (signal: AbortSignal) => Promise<void>,
    private readonly report: Report,
    private readonly pace: Pace = {},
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
    const { patienceMs, intervalMs = INTERVAL_MS } = this.pace;
    const startedAt = performance.now();
    if (patienceMs) this.#timer = setTimeout(() => this.report(this, new Overdue()), patienceMs);
    const failure = await this.update(signal).catch((error: unknown) => error);
    if (signal.aborted) return;
    clearTimeout(this.#timer);
    this.report(this, failure);
    const workMs = failure ? 0 : performance.now() - startedAt;
    // One slow answer is a hitch, and no sign of a large cluster.
    const restMs = Math.min(REST_PER_WORK * Math.min(workMs, this.#lastWorkMs), patienceMs ?? LONGEST_INTERVAL_MS);
    this.#lastWorkMs = workMs;
    this.#timer = setTimeout(this.refresh, failure ? INTERVAL_MS : Math.max(intervalMs, restMs));
  }
}

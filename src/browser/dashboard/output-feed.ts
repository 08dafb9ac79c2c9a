import { api, describeFailure } from "./api.js";
import type { OutputView } from "./output.js";

const TAIL_BYTES = 64 * 1024;
/** After this much it starts again from the tail, so that the pane stays small, and keeps up with any task. */
const MOST_BYTES = 512 * 1024;
/** A connection that has died may never say so. Once the attempt has ended, it gets this long to finish. */
const LAST_WORDS_MS = 3000;

export interface Source {
  jobId: string;
  query: { task: number; attempt: number; stream: string };
  isLive: boolean;
}

/** Brings one stream of one attempt into the pane. */
export class OutputFeed {
  #key = "";
  #reading: AbortController | undefined;
  #isComplete = false;
  #isFollowing = false;
  /** The bytes that are in the pane. */
  #shown: { start: number; end: number } | undefined;

  constructor(private readonly view: OutputView) {
    // A browser opens only a few connections to a server, for all of its tabs.
    document.addEventListener("visibilitychange", () => document.hidden && this.#reading?.abort());
  }

  stop(remark: string): void {
    this.#reading?.abort();
    this.#reading = this.#shown = undefined;
    this.#key = "";
    this.#isComplete = false;
    this.view.clear(remark);
  }

  /** Call it again and again: it takes up a reading that has broken off. */
  show(source: Source): void {
    const key = JSON.stringify([source.jobId, source.query]);
    if (key !== this.#key) this.stop("");
    this.#key = key;
    const earlier = this.#reading;
    if (earlier && this.#isFollowing && !source.isLive) setTimeout(() => earlier.abort(), LAST_WORDS_MS);
    if (earlier || (this.#isComplete && !source.isLive) || (this.#isFull && this.view.isBeingRead)) return;
    const reading = (this.#reading = new AbortController());
    void this.#read(source, reading.signal)
      .catch((error: unknown) => {
        if (!reading.signal.aborted) this.view.warn(describeFailure(error));
      })
      .finally(() => {
        reading.abort();
        if (this.#reading === reading) this.#reading = undefined;
      });
  }

  get #isFull(): boolean {
    return this.#shown !== undefined && this.#shown.end - this.#shown.start > MOST_BYTES;
  }

  async #read(source: Source, signal: AbortSignal): Promise<void> {
    this.#isComplete = false;
    this.#isFollowing = source.isLive;
    // First what is there, since a follower is not told that the agent is away.
    let hasAll = await this.#copy(source, false, signal);
    if (hasAll && source.isLive) hasAll = await this.#copy(source, true, signal);
    this.#isComplete = hasAll;
  }

  /** False if it has stopped since the pane is full. */
  async #copy({ jobId, query }: Source, follow: boolean, signal: AbortSignal): Promise<boolean> {
    const from = this.#shown && !this.#isFull ? { offset: this.#shown.end } : { tailBytes: TAIL_BYTES };
    const { offset, chunks } = await api.logs(jobId, { ...query, ...from, follow: follow ? "true" : "" }, signal);
    signal.throwIfAborted();
    const shown = (this.#shown = this.#shown?.end === offset && !this.#isFull ? this.#shown : this.#startAt(offset));
    this.view.warn("");
    for await (const chunk of chunks) {
      signal.throwIfAborted();
      if (shown.end === 0) this.view.clear("");
      this.view.write(chunk);
      shown.end += chunk.length;
      if (this.#isFull) break;
    }
    return !this.#isFull;
  }

  #startAt(offset: number): { start: number; end: number } {
    this.view.clear(offset > 0 ? "Download has what came before this." : "Nothing has been written here.", offset > 0);
    return { start: offset, end: offset };
  }
}

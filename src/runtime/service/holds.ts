import type { ServerResponse } from "node:http";
import { HttpError, stoppingError } from "./errors.js";

const MOST_HELD = 10_000;

/** The requests that may stay open for long: waits for a job, and readings of output. */
export class Holds {
  isStopping = false;
  readonly #all = new Set<AbortController>();

  /** The signal is aborted when the client has left, or the server stops. */
  add(response: ServerResponse): AbortSignal {
    if (this.isStopping) throw stoppingError();
    if (response.destroyed) return AbortSignal.abort();
    if (this.#all.size >= MOST_HELD) {
      throw new HttpError(429, "LIMIT_EXCEEDED", `${MOST_HELD} requests wait or read output here, which is the most`);
    }
    const hold = new AbortController();
    this.#all.add(hold);
    response.once("close", () => {
      this.#all.delete(hold);
      hold.abort();
    });
    return hold.signal;
  }

  stop(): void {
    this.isStopping = true;
    for (const hold of this.#all) hold.abort();
  }
}

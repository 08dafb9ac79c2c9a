import type { ServerResponse } from "node:http";
import { HttpError, stoppingError } from "./errors.js";

const MOST_OPEN = 10_000;

/** The requests that may stay open for long: waits for a job, and readings of output. */
export class LongRequests {
  isStopping = false;
  readonly #all = new Set<AbortController>();

  /** The signal is aborted when the client has left, or the server stops. */
  add(response: ServerResponse): AbortSignal {
    if (this.isStopping) throw stoppingError();
    if (response.destroyed) return AbortSignal.abort();
    if (this.#all.size >= MOST_OPEN) {
      throw new HttpError(429, "LIMIT_EXCEEDED", `${MOST_OPEN} requests wait or read output here, which is the most`);
    }
    const request = new AbortController();
    this.#all.add(request);
    response.once("close", () => {
      this.#all.delete(request);
      request.abort();
    });
    return request.signal;
  }

  stop(): void {
    this.isStopping = true;
    for (const request of this.#all) request.abort();
  }
}

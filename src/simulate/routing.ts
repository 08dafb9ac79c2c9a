import { createHash } from "node:crypto";
import { show } from "../checks.js";
import type { Warning } from "../engine/warning.js";
import type { TraceJob } from "../files/traces/types.js";

/** Finds a leaf for each job, since a trace seldom has the queues that are being tried out. */
export class Routing {
  readonly #byName = new Map<string, string | undefined>();
  readonly #fallbacks: readonly string[];
  readonly #hasChoice: boolean;
  #strays = 0;
  #firstStray: string | undefined;

  /** The leaves' paths, in an order that does not depend on their use. */
  constructor(leaves: readonly string[]) {
    for (const path of leaves) {
      const name = path.slice(path.lastIndexOf(".") + 1);
      this.#byName.set(name, this.#byName.has(name) ? undefined : path);
    }
    for (const path of leaves) this.#byName.set(path, path).set(path.slice("root.".length), path);
    const fallback = this.#byName.get("default");
    this.#fallbacks = fallback === undefined ? leaves : [fallback];
    this.#hasChoice = leaves.length > 1;
  }

  leafFor({ id, queue, user }: TraceJob): string {
    const named = queue === undefined ? undefined : this.#byName.get(queue);
    if (named !== undefined) return named;
    const fallbacks = this.#fallbacks;
    this.#strays++;
    this.#firstStray ??= queue;
    const hash =
      fallbacks.length === 1
        ? 0
        : createHash("sha1")
            .update(user ?? id)
            .digest()
            .readUInt32LE();
    return fallbacks[hash % fallbacks.length] ?? "";
  }

  get warnings(): Warning[] {
    if (this.#strays === 0 || !this.#hasChoice) return [];
    const example = this.#firstStray === undefined ? "" : ` (one names ${show(this.#firstStray)})`;
    const fate = this.#fallbacks.length === 1 ? "went to the leaf default" : "were spread over the leaves by user";
    return [
      { code: "JOBS_WITHOUT_QUEUE", message: `${this.#strays} jobs name no leaf of the queues${example}, and ${fate}` },
    ];
  }
}

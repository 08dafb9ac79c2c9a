import { createHash } from "node:crypto";
import { show } from "../engine/checks.js";
import type { Warning } from "../engine/common/warning.js";
import type { TraceJob } from "../files/traces/types.js";

/** Finds a leaf for each job, since a trace seldom has the queues that are being tried out. */
export class QueueMapping {
  readonly #byName = new Map<string, string | undefined>();
  readonly #byLooseName = new Map<string, string | undefined>();
  readonly #fallbacks: readonly string[];
  readonly #hasChoice: boolean;
  #unmapped = 0;
  #firstUnmapped: string | undefined;

  /** The paths come sorted, so that trees with the same leaves get the same jobs in them, whatever their sizes. */
  constructor(leaves: readonly string[]) {
    for (const path of leaves) {
      const name = path.slice(path.lastIndexOf(".") + 1);
      this.#byName.set(name, this.#byName.has(name) ? undefined : path);
    }
    for (const path of leaves) this.#byName.set(path, path).set(path.slice("root.".length), path);
    for (const [name, path] of this.#byName) {
      this.#byLooseName.set(loosely(name), this.#byLooseName.has(loosely(name)) ? undefined : path);
    }
    const fallback = this.#byName.get("default");
    this.#fallbacks = fallback === undefined ? leaves : [fallback];
    this.#hasChoice = leaves.length > 1;
  }

  leafFor({ id, queue, user }: TraceJob): string {
    const named = queue && (this.#byName.get(queue) ?? this.#byLooseName.get(loosely(queue)));
    if (named) return named;
    this.#unmapped++;
    this.#firstUnmapped ??= queue;
    const { length } = this.#fallbacks;
    return this.#fallbacks[length === 1 ? 0 : hashOf(user ?? id) % length] ?? "";
  }

  get warnings(): Warning[] {
    if (this.#unmapped === 0 || !this.#hasChoice) return [];
    const example = this.#firstUnmapped === undefined ? "" : ` (one names ${show(this.#firstUnmapped)})`;
    const destination =
      this.#fallbacks.length === 1 ? "went to the leaf default" : "were spread over the leaves by user";
    const message = `no leaf is named by ${this.#unmapped} of the jobs${example}, so they ${destination}`;
    return [{ code: "JOBS_WITHOUT_QUEUE", message }];
  }
}

function loosely(name: string): string {
  return name.normalize("NFKC").trim().toLowerCase();
}

function hashOf(text: string): number {
  return createHash("sha1").update(text).digest().readUInt32LE();
}

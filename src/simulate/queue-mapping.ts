import { createHash } from "node:crypto";
import { show } from "../engine/checks.js";
import type { Warning } from "../engine/common/warning.js";
import { MAX_DEPTH, escapeName, namesIn } from "../engine/scheduler/queue-path.js";
import type { TraceJob } from "../files/traces/types.js";

/** Finds a leaf for each job, since a trace seldom has the queues that are being tried out. */
export class QueueMapping {
  readonly #byName = new Map<string, string | undefined>();
  readonly #byLooseName = new Map<string, string | undefined>();
  readonly #parents: ReadonlySet<string>;
  readonly #fallbacks: readonly string[];
  readonly #hasChoice: boolean;
  #unmapped = 0;
  #firstUnmapped: string | undefined;

  /**
   * The paths come sorted, so that trees with the same leaves get the same jobs in them, whatever their sizes.
   * The `parents` are those that have a template.
   */
  constructor(leaves: readonly string[], parents: readonly string[]) {
    const paths = [...leaves, ...parents];
    for (const path of paths) {
      const name = namesIn(path).at(-1) ?? "";
      this.#byName.set(name, this.#byName.has(name) ? undefined : path);
    }
    for (const path of paths) {
      // A trace has its names as they are, with no dot escaped.
      for (const text of [namesIn(path).join("."), path])
        this.#byName.set(text, path).set(text.slice("root.".length), path);
    }
    for (const [name, path] of this.#byName) {
      this.#byLooseName.set(loosely(name), this.#byLooseName.has(loosely(name)) ? undefined : path);
    }
    const fallback = this.#byName.get("default");
    this.#parents = new Set(parents);
    this.#fallbacks = fallback === undefined ? paths : [fallback];
    this.#hasChoice = paths.length > 1;
  }

  /** A job that comes to a parent gets its user's leaf there. */
  leafFor(job: TraceJob): string {
    const named = job.queue && (this.#find(job.queue) ?? this.#findBelowTemplate(job.queue));
    const path = named === undefined || named === "" ? this.#fallbackFor(job) : named;
    return this.#parents.has(path) ? `${path}.${escapeName(job.user ?? "default")}` : path;
  }

  #find(name: string): string | undefined {
    return this.#byName.get(name) ?? this.#byLooseName.get(loosely(name));
  }

  /** All that follows the deepest such parent is the leaf's name. */
  #findBelowTemplate(queue: string): string | undefined {
    const names = this.#parents.size === 0 ? [] : namesIn(queue);
    for (let depth = Math.min(names.length - 1, MAX_DEPTH); depth > 0; depth--) {
      const parent = this.#find(names.slice(0, depth).join("."));
      if (parent === undefined || !this.#parents.has(parent)) continue;
      const name = names.slice(depth).join(".");
      return name === "" ? parent : `${parent}.${escapeName(name)}`;
    }
    return undefined;
  }

  #fallbackFor({ id, queue, user }: TraceJob): string {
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

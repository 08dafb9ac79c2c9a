import { environment } from "../engine/platform.js";
import { type Report, invalidKey } from "./report.js";

const REFERENCE = /\$\{([^}$ ]+)\}/g;
const MAX_SUBSTITUTIONS = 20;
/** For all values together, since each of many short ones could refer to a long one. */
const MAX_EXPANDED_MIB = 16;

/** `X`, `X-default` (if unset) or `X:-default` (if unset or empty). */
function readEnvironment(reference: string): string | undefined {
  const [, name = "", operator, fallback] = /^(.*?)(?:(:?-)(.*))?$/s.exec(reference) ?? [];
  const value = Object.hasOwn(environment, name) ? environment[name] : undefined;
  return value === undefined || (value === "" && operator === ":-") ? fallback : value;
}

/** Remembers what was read, so that every other key can be reported. */
export class Properties {
  readonly #read = new Set<string>();
  #expanded = 0;

  constructor(
    private readonly values: ReadonlyMap<string, string>,
    private readonly variables: ReadonlyMap<string, string>,
    readonly report: Report,
  ) {}

  keys(): string[] {
    return [...this.values.keys()];
  }

  unreadKeys(): string[] {
    return this.keys().filter((key) => !this.#read.has(key));
  }

  /** Expanded, and not trimmed. */
  get(key: string): string | undefined {
    let text = this.#raw(key);
    for (let count = 0; text !== undefined; count++) {
      const next = this.#substitute(text);
      if (next === undefined) break;
      if (count === MAX_SUBSTITUTIONS) {
        invalidKey(key, `needs more than ${MAX_SUBSTITUTIONS} substitutions of \${…}; look for a cycle`);
      }
      this.#expanded += next.length;
      if (this.#expanded > MAX_EXPANDED_MIB * 2 ** 20) {
        invalidKey(key, `takes the expansion of \${…} over the limit of ${MAX_EXPANDED_MIB} MiB`);
      }
      text = next;
    }
    return text;
  }

  /** Reports the key, if it is set, without looking at its value. */
  ignore(key: string, reason: string): void {
    if (this.#raw(key) !== undefined) this.report.ignored(key, reason);
  }

  #raw(key: string): string | undefined {
    const value = this.values.get(key);
    if (value !== undefined) this.#read.add(key);
    return value;
  }

  /** Replaces the first reference that can be resolved. The others stay as they are. */
  #substitute(text: string): string | undefined {
    for (const { 0: whole, 1: name = "", index } of text.matchAll(REFERENCE)) {
      const outside = name.startsWith("env.") ? readEnvironment(name.slice(4)) : this.variables.get(name);
      const value = outside ?? this.#raw(name);
      if (value !== undefined) return text.slice(0, index) + value + text.slice(index + whole.length);
    }
    return undefined;
  }
}

import type { Grant } from "./lease.js";

/**
 * The leases that are yet to be released. It is a list, since a Map that changes this often links each of its discarded
 * tables to the next, which keeps all that they held from dying young.
 */
export class Grants {
  readonly #all: Grant[] = [];

  get all(): readonly Grant[] {
    return this.#all;
  }

  add(grant: Grant): void {
    grant.place = this.#all.push(grant) - 1;
  }

  remove(grant: Grant): void {
    const last = this.#all.pop();
    if (!last || last === grant) return;
    this.#all[grant.place] = last;
    last.place = grant.place;
  }

  /** It looks at each, which suits what is rare. */
  ofContainers(ids: readonly number[]): Grant[] {
    if (ids.length === 0) return [];
    const wanted = new Set(ids);
    return this.#all.filter(({ container }) => wanted.has(container.id));
  }
}

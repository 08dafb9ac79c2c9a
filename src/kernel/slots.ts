import { NONE } from "./protocol.js";

/**
 * Numbers for users' ids. Only the kernel knows whether an id is live, since calls may be on their way; so an id keeps
 * its slot while it is claimed, which is once by the thing itself and once by each call that may yet create it.
 */
export class Slots {
  readonly #slots = new Map<string, number>();
  readonly #ids: string[] = [];
  readonly #claims: number[] = [];
  readonly #free: number[] = [];

  find(id: string): number {
    return this.#slots.get(id) ?? NONE;
  }

  idAt(slot: number): string {
    const id = this.#ids[slot];
    if (id === undefined || id === "") throw new Error(`the kernel named the empty slot ${slot}`);
    return id;
  }

  claim(id: string): number {
    const known = this.#slots.get(id);
    if (known !== undefined) {
      this.#claims[known] = (this.#claims[known] ?? 0) + 1;
      return known;
    }
    const slot = this.#free.pop() ?? this.#ids.length;
    this.#slots.set(id, slot);
    this.#ids[slot] = id;
    this.#claims[slot] = 1;
    return slot;
  }

  /** Call while reading the result that ends the thing or refuses to create it. Returns the id. */
  unclaim(slot: number): string {
    const id = this.idAt(slot);
    const claims = (this.#claims[slot] ?? 0) - 1;
    this.#claims[slot] = claims;
    if (claims === 0) {
      this.#slots.delete(id);
      this.#ids[slot] = "";
      this.#free.push(slot);
    }
    return id;
  }
}

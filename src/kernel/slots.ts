import { randomInt } from "node:crypto";
import { NONE } from "./protocol.js";

/** Unknown to callers, so that nobody can choose ids that collide. No result depends on it. */
const HASH_SEED = randomInt(2 ** 31);
const FIRST_CAPACITY = 64;

function hashOf(id: string): number {
  let hash = HASH_SEED;
  for (let i = 0; i < id.length; i++) {
    hash = Math.imul(hash ^ id.charCodeAt(i), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}

function grown(array: Int32Array): Int32Array<ArrayBuffer> {
  const larger = new Int32Array(array.length * 2);
  larger.set(array);
  return larger;
}

/**
 * Numbers for users' ids. Only the kernel knows whether an id is live, since calls may be on their way; so an id keeps
 * its slot while it is claimed, which is once by the thing itself and once by each call that may yet create it.
 *
 * It is a chained hash table in typed arrays. With a Map, task ids were the largest cost of a launch: a Map reads each
 * string again whenever it grows or shrinks, and needs two look-ups to add one.
 */
export class Slots {
  readonly #ids: (string | undefined)[] = [];
  #hashes = new Int32Array(FIRST_CAPACITY);
  #claims = new Int32Array(FIRST_CAPACITY);
  /** For each slot, the next in its bucket or, if it is free, the next free one. */
  #next = new Int32Array(FIRST_CAPACITY);
  #buckets = new Int32Array(FIRST_CAPACITY).fill(NONE);
  #firstFree = NONE;

  find(id: string): number {
    return this.#find(id, hashOf(id));
  }

  idAt(slot: number): string {
    const id = this.#ids[slot];
    if (id === undefined) throw new Error(`the kernel named the empty slot ${slot}`);
    return id;
  }

  claim(id: string): number {
    const hash = hashOf(id);
    let slot = this.#find(id, hash);
    if (slot === NONE) {
      slot = this.#takeFreeSlot();
      this.#ids[slot] = id;
      this.#hashes[slot] = hash;
      this.#link(slot, hash);
    }
    this.#claims[slot] = (this.#claims[slot] ?? 0) + 1;
    return slot;
  }

  /** Call while reading the result that ends the thing or refuses to create it. Returns the id. */
  unclaim(slot: number): string {
    const id = this.idAt(slot);
    const claims = (this.#claims[slot] ?? 0) - 1;
    this.#claims[slot] = claims;
    if (claims > 0) return id;
    this.#unlink(slot);
    this.#ids[slot] = undefined;
    this.#next[slot] = this.#firstFree;
    this.#firstFree = slot;
    return id;
  }

  #after(slot: number): number {
    return this.#next[slot] ?? NONE;
  }

  #bucketOf(hash: number): number {
    return hash & (this.#buckets.length - 1);
  }

  #find(id: string, hash: number): number {
    let slot = this.#buckets[this.#bucketOf(hash)] ?? NONE;
    while (slot !== NONE && (this.#hashes[slot] !== hash || this.#ids[slot] !== id)) slot = this.#after(slot);
    return slot;
  }

  #link(slot: number, hash: number): void {
    const bucket = this.#bucketOf(hash);
    this.#next[slot] = this.#buckets[bucket] ?? NONE;
    this.#buckets[bucket] = slot;
  }

  #unlink(slot: number): void {
    const bucket = this.#bucketOf(this.#hashes[slot] ?? 0);
    let previous = this.#buckets[bucket] ?? NONE;
    if (previous === slot) {
      this.#buckets[bucket] = this.#after(slot);
      return;
    }
    while (this.#after(previous) !== slot) previous = this.#after(previous);
    this.#next[previous] = this.#after(slot);
  }

  #takeFreeSlot(): number {
    const free = this.#firstFree;
    if (free !== NONE) {
      this.#firstFree = this.#after(free);
      return free;
    }
    if (this.#ids.length === this.#hashes.length) this.#grow();
    return this.#ids.length;
  }

  /** Every slot is in use when this is called. */
  #grow(): void {
    this.#hashes = grown(this.#hashes);
    this.#claims = grown(this.#claims);
    this.#next = new Int32Array(this.#hashes.length);
    this.#buckets = new Int32Array(this.#hashes.length).fill(NONE);
    for (let slot = 0; slot < this.#ids.length; slot++) this.#link(slot, this.#hashes[slot] ?? 0);
  }
}

import { randomInt } from "../platform.js";
import { NONE } from "./constants.js";

/** Unknown to callers, so that nobody can choose ids that collide. No result depends on it. */
const HASH_SEED = randomInt(0, 2 ** 31);
const FIRST_CAPACITY = 128;
/** Below this, memory matters less than the time that growing takes. */
const SMALL_CAPACITY = 1 << 15;

/** Ids mostly count up, so the last character is only added: ten in a row then share a cache line of buckets. */
function hashOf(id: string): number {
  const last = id.length - 1;
  let hash = HASH_SEED;
  for (let i = 0; i < last; i++) {
    hash = Math.imul(hash ^ id.charCodeAt(i), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  // Few enough bits for the engine to keep it an integer, whatever its build.
  return (hash >> 2) + (id.charCodeAt(last) | 0);
}

/** A slot's row in the table. */
const HASH = 0;
/** The next slot in its bucket or, if it is free, the next free one. */
const NEXT = 1;
const CLAIMS = 2;
const ROW = 3;
const BUCKETS_A_SLOT = 2;

/**
 * Numbers for users' ids. Only the kernel knows whether an id is live, since calls may be on their way; so an id keeps
 * its slot while it is claimed, which is once by the thing itself and once by each call that may yet create it.
 *
 * It is a chained hash table in typed arrays. With a Map, task ids were the largest cost of a launch: a Map reads each
 * string again whenever it grows or shrinks, and needs two look-ups to add one.
 */
export class Slots {
  /** Filled ahead, so that its kind of elements never changes, which would throw away the callers' optimised code. */
  #ids = new Array<string | undefined>(FIRST_CAPACITY).fill(undefined);
  #slotsMade = 0;
  #rows = new Int32Array(FIRST_CAPACITY * ROW);
  #buckets = new Int32Array(FIRST_CAPACITY * BUCKETS_A_SLOT).fill(NONE);
  #firstFree = NONE;
  /** Copies that have yet to see the results of the calls that were under way when they began. */
  readonly #followers: Slots[] = [];

  /** Until the returned function is called, the copy loses the claims that this table loses, and gains none. */
  beginCopy(): () => Slots {
    const copy = new Slots();
    copy.#ids = this.#ids.slice();
    copy.#slotsMade = this.#slotsMade;
    copy.#rows = this.#rows.slice();
    copy.#buckets = this.#buckets.slice();
    copy.#firstFree = this.#firstFree;
    this.#followers.push(copy);
    return () => {
      this.#followers.splice(this.#followers.indexOf(copy), 1);
      return copy;
    };
  }

  find(id: string): number {
    return this.#find(id, hashOf(id));
  }

  idAt(slot: number): string {
    const id = this.#ids[slot];
    if (id === undefined) throw new Error(`the kernel named the empty slot ${slot}`);
    return id;
  }

  /** By slot. */
  listIds(): (string | undefined)[] {
    return this.#ids.slice(0, this.#slotsMade);
  }

  claim(id: string): number {
    const hash = hashOf(id);
    let slot = this.#find(id, hash);
    if (slot === NONE) {
      slot = this.#takeFreeSlot();
      this.#ids[slot] = id;
      this.#rows[slot * ROW + HASH] = hash;
      this.#link(slot, hash);
    }
    this.#rows[slot * ROW + CLAIMS] = this.#read(slot, CLAIMS) + 1;
    return slot;
  }

  /** Call while reading the result that ends the thing or refuses to create it. Returns the id. */
  unclaim(slot: number): string {
    const id = this.idAt(slot);
    for (let i = 0; i < this.#followers.length; i++) this.#followers[i]?.unclaim(slot);
    if ((this.#rows[slot * ROW + CLAIMS] = this.#read(slot, CLAIMS) - 1) > 0) return id;
    this.#unlink(slot);
    this.#ids[slot] = undefined;
    this.#rows[slot * ROW + NEXT] = this.#firstFree;
    this.#firstFree = slot;
    return id;
  }

  unclaimId(id: string): void {
    this.unclaim(this.find(id));
  }

  #read(slot: number, column: number): number {
    return this.#rows[slot * ROW + column] ?? NONE;
  }

  #bucketOf(hash: number): number {
    return hash & (this.#buckets.length - 1);
  }

  #find(id: string, hash: number): number {
    let slot = this.#buckets[this.#bucketOf(hash)] ?? NONE;
    while (slot !== NONE && (this.#read(slot, HASH) !== hash || this.#ids[slot] !== id)) slot = this.#read(slot, NEXT);
    return slot;
  }

  #link(slot: number, hash: number): void {
    const bucket = this.#bucketOf(hash);
    this.#rows[slot * ROW + NEXT] = this.#buckets[bucket] ?? NONE;
    this.#buckets[bucket] = slot;
  }

  #unlink(slot: number): void {
    const bucket = this.#bucketOf(this.#read(slot, HASH));
    let previous = this.#buckets[bucket] ?? NONE;
    if (previous === slot) {
      this.#buckets[bucket] = this.#read(slot, NEXT);
      return;
    }
    while (this.#read(previous, NEXT) !== slot) previous = this.#read(previous, NEXT);
    this.#rows[previous * ROW + NEXT] = this.#read(slot, NEXT);
  }

  #takeFreeSlot(): number {
    const free = this.#firstFree;
    if (free !== NONE) {
      this.#firstFree = this.#read(free, NEXT);
      return free;
    }
    if (this.#slotsMade === this.#ids.length) this.#grow();
    return this.#slotsMade++;
  }

  /** Every slot is in use when this is called. */
  #grow(): void {
    const rows = this.#rows;
    const growth = this.#slotsMade < SMALL_CAPACITY ? 4 : 2;
    this.#rows = new Int32Array(rows.length * growth);
    this.#rows.set(rows);
    this.#buckets = new Int32Array(this.#buckets.length * growth).fill(NONE);
    this.#ids = this.#ids.concat(new Array<undefined>(this.#slotsMade * (growth - 1)).fill(undefined));
    for (let slot = 0; slot < this.#slotsMade; slot++) this.#link(slot, this.#read(slot, HASH));
  }
}

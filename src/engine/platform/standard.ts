// What every runtime can do alike.

const TYPED_ARRAY = Object.getPrototypeOf(Uint8Array.prototype) as object;

/** True also of one from another realm, such as a test runner's. */
export function isBytes(value: unknown): value is Uint8Array {
  return Reflect.get(TYPED_ARRAY, Symbol.toStringTag, value) === "Uint8Array";
}

/** At least `least` and less than `bound`. The two may be at most 2^32 apart. */
export function randomInt(least: number, bound: number): number {
  const [word = 0] = crypto.getRandomValues(new Uint32Array(1));
  return least + Math.floor((word / 2 ** 32) * (bound - least));
}

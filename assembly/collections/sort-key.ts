/**
 * A text as numbers that sort as the text does: the kernel needs the order of names, never the names. It ends with
 * END, which is below every other word.
 */
export type SortKey = StaticArray<i64>;

export const END: i64 = -1;
export const EMPTY_KEY: SortKey = [END];

/** Negative, zero or positive. @noinline */
export function compareKeys(a: SortKey, b: SortKey): i64 {
  let i = 0;
  let left = unchecked(a[0]);
  let right = unchecked(b[0]);
  // The words' sign is set in END alone.
  while (((left ^ right) | (left >> 63)) === 0) {
    left = unchecked(a[++i]);
    right = unchecked(b[i]);
  }
  return left - right;
}

/** The first 126 bits of a text's key, whose words have 48, as two numbers that sort as far as they go. */
export function headOf(key: SortKey, half: i32): u64 {
  const second = wordOf(key, 1);
  return half === 0 ? (wordOf(key, 0) << 15) | (second >> 33) : ((second << 31) >> 1) | (wordOf(key, 2) >> 18);
}

function wordOf(key: SortKey, index: i32): u64 {
  return index < key.length - 1 ? key[index] : 0;
}

export function signOf(order: i64): i32 {
  return i32(order > 0) - i32(order < 0);
}

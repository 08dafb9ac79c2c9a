/**
 * A text as numbers that sort as the text does: the kernel needs the order of names, never the names. It ends with
 * END, which is below every other word.
 */
export type SortKey = StaticArray<i64>;

export const END: i64 = -1;
export const EMPTY_KEY: SortKey = [END];

/** Negative, zero or positive. */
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

export function signOf(order: i64): i32 {
  return i32(order > 0) - i32(order < 0);
}

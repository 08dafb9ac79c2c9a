/** A text as numbers that sort as the text does. The kernel needs the order of names, never the names. */
export type SortKey = StaticArray<f64>;

export const EMPTY_KEY = new StaticArray<f64>(0);

export function compareKeys(a: SortKey, b: SortKey): i32 {
  const shorter = min(a.length, b.length);
  for (let i = 0; i < shorter; i++) {
    const left = unchecked(a[i]);
    const right = unchecked(b[i]);
    if (left !== right) return left < right ? -1 : 1;
  }
  return a.length - b.length;
}

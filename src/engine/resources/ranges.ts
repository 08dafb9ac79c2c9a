/** Both ends are included. */
export type Range = readonly [begin: number, end: number];

/** Sorts the ranges and joins those that touch or overlap. */
export function mergeRanges(ranges: readonly Range[]): Range[] {
  const merged: [number, number][] = [];
  for (const [begin, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && begin <= last[1] + 1) last[1] = Math.max(last[1], end);
    else merged.push([begin, end]);
  }
  return merged;
}

/** Both lists must be merged ones. */
export function subtractRanges(ranges: readonly Range[], holes: readonly Range[]): Range[] {
  const left: Range[] = [];
  let next = 0;
  for (const [begin, end] of ranges) {
    let from = begin;
    for (let hole = holes[next]; hole && hole[0] <= end; hole = holes[++next]) {
      if (hole[0] > from) left.push([from, hole[0] - 1]);
      from = Math.max(from, hole[1] + 1);
      // This hole may reach into the next range too.
      if (hole[1] > end) break;
    }
    if (from <= end) left.push([from, end]);
  }
  return left;
}

export function countMembers(ranges: readonly Range[]): number {
  return ranges.reduce((count, [begin, end]) => count + (end - begin + 1), 0);
}

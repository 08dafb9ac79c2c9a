// The three kinds of value. A scalar is whole thousandths, ranges are sorted and merged [begin, end] pairs,
// and a set is a sorted array of strings. `size` is in thousandths for all three.

export function mergeRanges(ranges) {
  const merged = [];
  for (const [begin, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && begin <= last[1] + 1) last[1] = Math.max(last[1], end);
    else merged.push([begin, end]);
  }
  return merged;
}

function cutOut(ranges, [cutBegin, cutEnd]) {
  return ranges
    .flatMap(([begin, end]) => [
      [begin, Math.min(end, cutBegin - 1)],
      [Math.max(begin, cutEnd + 1), end],
    ])
    .filter(([begin, end]) => begin <= end);
}

export const kinds = {
  SCALAR: {
    add: (a, b) => a + b,
    subtract: (a, b) => Math.max(a - b, 0),
    size: (value) => value,
    toJSON: (value) => ({ scalar: { value: value / 1000 } }),
  },
  RANGES: {
    add: (a, b) => mergeRanges([...a, ...b]),
    subtract: (a, b) => b.reduce(cutOut, a),
    size: (ranges) => 1000 * ranges.reduce((count, [begin, end]) => count + end - begin + 1, 0),
    toJSON: (ranges) => ({ ranges: { range: ranges.map(([begin, end]) => ({ begin, end })) } }),
  },
  SET: {
    add: (a, b) => [...new Set([...a, ...b])].sort(),
    subtract: (a, b) => a.filter((item) => !b.includes(item)),
    size: (items) => 1000 * items.length,
    toJSON: (items) => ({ set: { item: [...items] } }),
  },
};

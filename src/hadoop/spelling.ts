const MAX_EDITS = 2;

/** Whether `edits` insertions, deletions and replacements can turn one into the other. */
function isWithin(a: string, b: string, edits: number): boolean {
  if (Math.abs(a.length - b.length) > edits) return false;
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  if (same === a.length || same === b.length) return true;
  if (edits === 0) return false;
  const without = (fromA: number, fromB: number): boolean =>
    isWithin(a.slice(same + fromA), b.slice(same + fromB), edits - 1);
  return without(1, 1) || without(1, 0) || without(0, 1);
}

/** Hadoop's own keys mix these, so they are the usual slips. */
function normalize(text: string): string {
  return text.toLowerCase().replaceAll("_", "-").replaceAll("maximum", "max").replaceAll("minimum", "min");
}

export function closest(text: string, candidates: readonly string[]): string | undefined {
  const written = normalize(text);
  for (let edits = 0; edits <= MAX_EDITS; edits++) {
    const found = candidates.find((candidate) => isWithin(written, normalize(candidate), edits));
    if (found !== undefined) return found;
  }
  return undefined;
}

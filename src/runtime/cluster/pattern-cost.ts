// What an RE2 pattern will cost to compile, told from its text. Compiling it to find out can take minutes.

/** In steps, each of which takes as long as a plain character. */
const PATTERN = 20;
const UNICODE_CLASS = 50;
/** Its case is folded one character at a time, and it may have 125,000 that need that. */
const FOLDED_RANGE = 1000;

const TOKENS = new RegExp(
  [
    String.raw`\\Q.*?(?:\\E|$)`,
    String.raw`\\[pPx]\{[\w^]*\}|\\[pP]?.`,
    String.raw`\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]?`,
    String.raw`\{\d+(?:,\d*)?\}`,
    // Neither flags nor an empty quotation stand between an expression and its repeat.
    String.raw`\(\?[a-zA-Z-]*\)`,
    ".",
  ].join("|"),
  "gsu",
);
const SKIPPED = /^(?:\(\?[a-zA-Z-]*\)|\\Q\\E|[*+?])$/;

/** It errs on the high side, and gives some number for a pattern that is not valid. */
export function patternCost(pattern: string): number {
  const folds = /\(\?[a-zA-Z]*i/.test(pattern);
  const groupStarts: number[] = [];
  let total = PATTERN;
  /** Of what a repeat would apply to. */
  let last = 0;
  for (const [token] of pattern.matchAll(TOKENS)) {
    if (SKIPPED.test(token)) {
      total++;
      last++;
    } else if (token.startsWith("{") && token.length > 1) {
      const times = Math.max(1, ...token.slice(1, -1).split(",").map(Number));
      total += last * (times - 1) + times;
      last *= times;
    } else if (token === ")") {
      last = ++total - (groupStarts.pop() ?? 0);
    } else {
      if (token === "(") groupStarts.push(total);
      total += last = costOfOne(token, folds);
    }
    if (!Number.isFinite(total)) return Infinity;
  }
  return total;
}

function costOfOne(token: string, folds: boolean): number {
  if (token.startsWith("\\Q")) return token.length;
  const count = (part: RegExp): number => token.match(part)?.length ?? 0;
  const wideRanges = folds ? count(/-(?:\\x\{|[\u0100-\u{10ffff}])/gu) : 0;
  // The parts of a class are compiled once however it repeats, but take longer under (?i).
  return (
    Math.ceil(folds ? token.length : token.length / 4) + UNICODE_CLASS * count(/\\[pP]/g) + FOLDED_RANGE * wideRanges
  );
}

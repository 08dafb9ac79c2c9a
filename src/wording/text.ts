// Words that the commands and the pages share, so it uses neither the DOM nor Node.
const SIZES = ["mem", "disk"];
const SIZE_UNITS = ["MiB", "GiB", "TiB", "PiB"];
/** Characters that a terminal acts on instead of showing, with those that reorder the text around them. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** One line of text that is safe to show, with control characters as JSON escapes. */
export function printable(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Such as `cpus:64 gpus:8 mem:256GiB`, or `-` for none. */
export function formatQuantities(quantities: Iterable<readonly [string, number]>): string {
  const sorted = [...quantities].sort(([a], [b]) => (a < b ? -1 : 1));
  return sorted.map(([name, amount]) => `${name}:${formatAmount(name, amount)}`).join(" ") || "-";
}

export function formatAmount(resource: string, amount: number): string {
  return SIZES.includes(resource) ? formatSize(amount) : String(round(amount, 3));
}

export function formatSize(mebibytes: number): string {
  const power = Math.max(
    0,
    SIZE_UNITS.findLastIndex((_, index) => mebibytes >= 1024 ** index),
  );
  return `${round(mebibytes / 1024 ** power, power === 0 ? 3 : 2)}${SIZE_UNITS[power] ?? ""}`;
}

/** Such as `0.25s`, `3m07s`, `26h05m` or `12d03h`. */
export function formatDuration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${round(seconds, seconds < 0.1 ? 3 : 2)}s`;
  const hours = Math.round(whole / 3600);
  if (hours >= 100) return `${Math.floor(hours / 24)}d${String(hours % 24).padStart(2, "0")}h`;
  const [count, large, small] = whole < 3600 ? [whole, "m", "s"] : [Math.round(whole / 60), "h", "m"];
  return `${Math.floor(count / 60)}${large}${String(count % 60).padStart(2, "0")}${small}`;
}

function round(value: number, digits: number): number {
  return Number(value.toFixed(digits));
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

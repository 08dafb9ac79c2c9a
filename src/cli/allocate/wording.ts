const SIZES = ["mem", "disk"];
const SIZE_UNITS = ["MiB", "GiB", "TiB", "PiB"];

/** Such as `cpus:64 gpus:8 mem:256GiB`, or `-` for none. */
export function formatQuantities(quantities: Iterable<readonly [string, number]>): string {
  const sorted = [...quantities].sort(([a], [b]) => (a < b ? -1 : 1));
  const parts = sorted.map(([name, amount]) => `${name}:${SIZES.includes(name) ? size(amount) : round(amount, 3)}`);
  return parts.join(" ") || "-";
}

function size(mebibytes: number): string {
  const power = Math.max(
    0,
    SIZE_UNITS.findLastIndex((_, index) => mebibytes >= 1024 ** index),
  );
  return `${round(mebibytes / 1024 ** power, power === 0 ? 3 : 2)}${SIZE_UNITS[power] ?? ""}`;
}

function round(value: number, digits: number): number {
  return Number(value.toFixed(digits));
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

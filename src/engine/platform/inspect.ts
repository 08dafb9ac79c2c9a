const DEEPEST = 2;
const MOST_ITEMS = 20;

function listOf<T>(items: readonly T[], describe: (item: T) => string): string {
  const shown = items.slice(0, MOST_ITEMS).map(describe);
  if (items.length > MOST_ITEMS) shown.push("...");
  return shown.length > 0 ? ` ${shown.join(", ")} ` : "";
}

/** Much like Node's `inspect`. It calls no getter, and ends on a cycle. */
export function inspectOnOneLine(value: unknown, depth = 0): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "[Function]";
  if (typeof value !== "object" || value === null) return String(value);
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (depth > DEEPEST || (kind !== "Array" && kind !== "Object")) return `[${kind}]`;
  const describe = (item: unknown): string => inspectOnOneLine(item, depth + 1);
  if (Array.isArray(value)) return `[${listOf(value, describe)}]`;
  return `{${listOf(Object.keys(value), (key) => {
    const property = Object.getOwnPropertyDescriptor(value, key) ?? {};
    return `${/^\w+$/.test(key) ? key : JSON.stringify(key)}: ${"value" in property ? describe(property.value) : "[Getter]"}`;
  })}}`;
}

import { isRecord, mismatch, show } from "../engine/checks.js";
import { at } from "../engine/errors.js";
import { type Report, named } from "./report.js";
import { type Definition, XmlReader } from "./xml-reader.js";

export function checkValue(what: string, value: unknown): string {
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return String(value);
  return value === undefined
    ? ""
    : mismatch(what, "a string, a number or a boolean", value, { code: "INVALID_CONFIGURATION" });
}

function definitionsOf(source: unknown, where: string, directory: string, report: Report): Definition[] {
  if (typeof source === "string" || source instanceof Uint8Array) {
    return new XmlReader(report).read(source, where, directory).definitions;
  }
  if (!isRecord(source)) mismatch(where, "XML or an object of properties", source, { code: "INVALID_CONFIGURATION" });
  return Object.entries(source).map(([key, value]) => {
    return { key: key.trim(), value: at(key.trim(), () => checkValue(named(key), value)), final: false };
  });
}

/** The value of each key, before `${}` is expanded. */
export function mergeSources(input: unknown, directory: string, report: Report): Map<string, string> {
  const sources: readonly unknown[] = Array.isArray(input) ? input : [input];
  const values = new Map<string, string>();
  const finals = new Set<string>();
  for (const [index, source] of sources.entries()) {
    const where = sources.length > 1 ? `source ${index + 1} of the configuration` : "the configuration";
    // A later source is there to override, but a repeat within one is usually a slip.
    const setHere = new Set<string>();
    for (const { key, value, final } of definitionsOf(source, where, directory, report)) {
      const earlier = values.get(key);
      if (value !== "" && value !== earlier) {
        if (finals.has(key)) {
          report.ignored(key, `an earlier definition is final, so the value ${show(value)} is dropped`);
          continue;
        }
        if (setHere.has(key)) report.ignored(key, `it is set twice, so ${show(earlier)} gives way to ${show(value)}`);
        values.set(key, value);
      }
      if (value !== "") setHere.add(key);
      if (final) finals.add(key);
    }
  }
  return values;
}

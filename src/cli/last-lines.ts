import { closeSync, fstatSync, openSync, readSync } from "node:fs";

const MOST_BYTES = 2048;
const MOST_LINES = 10;

/** The end of a task's output, without blank lines. There is none if the file is gone. */
export function lastLines(path: string | undefined): string[] {
  if (path === undefined) return [];
  try {
    const lines = lastText(path)
      .replaceAll("\t", "    ")
      .split(/[\r\n]/);
    return lines.filter((line) => line.trim() !== "").slice(-MOST_LINES);
  } catch {
    return [];
  }
}

function lastText(path: string): string {
  const descriptor = openSync(path, "r");
  try {
    const start = Math.max(0, fstatSync(descriptor).size - MOST_BYTES);
    const bytes = Buffer.alloc(MOST_BYTES);
    const length = readSync(descriptor, bytes, 0, MOST_BYTES, start);
    return `${start > 0 ? "…" : ""}${bytes.toString("utf8", 0, length)}`;
  } finally {
    closeSync(descriptor);
  }
}

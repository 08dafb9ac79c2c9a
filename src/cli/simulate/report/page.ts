import type { Comparison } from "../comparison.js";

export function renderReport(comparison: Comparison): string {
  return comparison.traceFile;
}

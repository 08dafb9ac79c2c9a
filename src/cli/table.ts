import { markdownTable } from "markdown-table";
import stringWidth from "string-width";
import { printable } from "./terminal.js";

/** Nothing if there are no rows. `align` has `l` or `r` for each column. */
export function table(titles: string[], align: string[], rows: readonly string[][]): string {
  return rows.length > 0
    ? markdownTable([titles, ...rows.map((row) => row.map(printable))], { align, stringLength: stringWidth })
    : "";
}

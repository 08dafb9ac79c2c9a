import { quote } from "./input-error.js";
import type { Column } from "./table-header.js";
import type { Row } from "./table-row.js";

const TOTALS_LABEL = /^(?:(?:grand |sub-?)?totals?|sum):?$/i;

/** The cell that names a row. A row of totals, or one that is commented out, would silently add a machine or a job. */
export function rowNameIn(row: Row, column: Column): string {
  const name = row.text(column);
  if (TOTALS_LABEL.test(name)) throw row.fault(column, `${quote(name)} looks like a row of totals; delete the row`);
  if (name.startsWith("#")) throw row.fault(column, `${quote(name)} looks commented out; delete the row or the #`);
  return name;
}

import { Resources } from "../engine/resources/resources.js";
import { blame, quote } from "./input-error.js";
import type { ResourceColumn } from "./machine-columns.js";
import { looksLikeNumber } from "./numbers.js";
import type { Row } from "./table-row.js";
import { NO_UNITS, SIZE_UNITS } from "./units.js";

const AMOUNT_AND_UNIT = /^([^a-z]*\d(?:e[+-]?\d+)?)\s*([a-z]+)$/i;
const RANGES_OR_SET = /^(?:\[[\d\s,-]*\]|\{.*\})$/;
const BARE_RANGE = /^\d+-\d+$/;
/** Every machine has these, so an empty cell is more likely a gap in the data than none. */
const NEVER_EMPTY = ["cpus", "mem"];

export function looksLikeResource(text: string): boolean {
  const [, amount = text, unit = ""] = AMOUNT_AND_UNIT.exec(text) ?? [];
  return (looksLikeNumber(amount) && SIZE_UNITS.has(unit.toLowerCase())) || RANGES_OR_SET.test(text);
}

export function readResources(
  row: Row,
  columns: readonly ResourceColumn[],
  resources = Resources.parse(""),
): Resources {
  for (const column of columns) {
    if (!row.has(column)) throw row.fault(column, "the row ends before this column; write 0 for none");
    if (row.text(column) === "") {
      if (NEVER_EMPTY.includes(column.name)) throw row.fault(column, "the cell is empty; write 0 for none");
      continue;
    }
    try {
      resources = resources.add({ [column.name]: readValue(row, column) });
    } catch (error) {
      throw blame(error, row.place(column));
    }
  }
  return resources;
}

/** An amount in the resource's own unit, or ranges or a set in Mesos' text form. */
function readValue(row: Row, column: ResourceColumn): number | string {
  const text = row.text(column);
  if (column.units === NO_UNITS && RANGES_OR_SET.test(text)) return text;
  if (column.units === NO_UNITS && BARE_RANGE.test(text)) return `[${text}]`;

  const [, amount = text, unit] = AMOUNT_AND_UNIT.exec(text) ?? [];
  const scale = unit === undefined ? column.scale : column.units.get(unit.toLowerCase());
  if (scale === undefined) throw row.fault(column, `${quote(text)} is not in a known unit of ${column.name}`);
  return row.number(column, amount) * scale;
}

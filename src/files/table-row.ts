import { NOT_TEXT, NOT_TEXT_PROBLEM } from "./decode.js";
import { InputError, type Place, quote } from "./input-error.js";
import { readNumber } from "./numbers.js";
import type { Column, Header } from "./table-header.js";

/** Spreadsheets that separate cells by these may write `1.234` for over a thousand. */
const LOCALISED_DELIMITERS = [";", "\t"];
const TOTALS_LABEL = /^(?:(?:grand |sub-?)?totals?|sum):?$/i;

/** One row of a table. Whatever it cannot read is an `InputError` with the row's line and the column. */
export class Row {
  constructor(
    private readonly file: string,
    private readonly header: Header,
    readonly line: number,
    private readonly cells: readonly string[],
  ) {}

  /** False if the row ends before this column. */
  has(column: Column): boolean {
    return column.index < this.cells.length;
  }

  /** The cell without surrounding space; "" if it is empty or the row ends before it. */
  text(column: Column): string {
    const text = this.cells[column.index] ?? "";
    if (text.includes(NOT_TEXT)) throw this.fault(column, NOT_TEXT_PROBLEM);
    return text;
  }

  /** The cell as a number, or the part of it given as `text`. */
  number(column: Column, text: string = this.text(column)): number {
    const reading = readNumber(text, !LOCALISED_DELIMITERS.includes(this.header.delimiter));
    if ("problem" in reading) throw this.fault(column, reading.problem);
    return reading.value;
  }

  /** The cell that names the row. A row of totals, or one that is commented out, would silently add a machine or a job. */
  name(column: Column): string {
    const name = this.text(column);
    if (TOTALS_LABEL.test(name)) throw this.fault(column, `${quote(name)} looks like a row of totals; delete the row`);
    if (name.startsWith("#")) throw this.fault(column, `${quote(name)} looks commented out; delete the row or the #`);
    return name;
  }

  place(column?: Column): Place {
    return { file: this.file, line: this.line, path: column && [column.title || `column ${column.index + 1}`] };
  }

  fault(column: Column, problem: string): InputError {
    return new InputError(this.place(column), problem);
  }
}

// What the readers of tabular traces share.
import { InputError, quote } from "../input-error.js";
import type { Column, Header } from "../table-header.js";
import type { Row } from "../table-row.js";
import type { Entry, TraceMetadata } from "./metadata.js";

export interface TableTrace {
  /** Of the header's keys, without their `_`. */
  matches(names: readonly string[]): boolean;
  rowReader(columns: Columns, metadata: TraceMetadata): (row: Row) => Entry;
}

/** `Submit Time`, `submit_time` and `submitTime` are one name. */
export function nameOf(key: string): string {
  return key.replaceAll("_", "");
}

/** A header's columns by name. It remembers which have been asked for. */
export class Columns {
  readonly #unused: Set<Column>;

  constructor(
    private readonly file: string,
    readonly header: Header,
  ) {
    this.#unused = new Set(header.columns.filter(({ key }) => key !== ""));
  }

  get unused(): Column[] {
    return [...this.#unused];
  }

  /** The first of these that is there. */
  find(...names: string[]): Column | undefined {
    for (const name of names) {
      const [column, twin] = this.header.columns.filter(({ key }) => nameOf(key) === name);
      if (twin) throw this.fault(`there are two columns ${quote(twin.title)}`);
      if (!column) continue;
      this.#unused.delete(column);
      return column;
    }
    return undefined;
  }

  need(description: string, ...names: string[]): Column {
    const column = this.find(...names);
    if (!column) throw this.fault(`there is no column ${description}`);
    return column;
  }

  fault(problem: string): InputError {
    return new InputError({ file: this.file, line: this.header.line }, problem);
  }
}

/** Undefined for a missing column or an empty cell. */
export function textIn(row: Row, column: Column | undefined): string | undefined {
  return (column && row.text(column)) || undefined;
}

/** A job's id, which is by default its line. */
export function idIn(row: Row, column: Column | undefined): string {
  return (column && row.name(column)) || `line ${row.line}`;
}

export function amountIn(row: Row, column: Column): number {
  if (row.text(column) === "") throw row.fault(column, "the cell is empty");
  const amount = row.number(column);
  if (amount < 0) throw row.fault(column, `${amount} is below 0`);
  return amount;
}

export function optionalAmountIn(row: Row, column: Column | undefined): number | undefined {
  return column && row.text(column) !== "" ? amountIn(row, column) : undefined;
}

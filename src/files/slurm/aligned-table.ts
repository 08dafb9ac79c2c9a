import { InputError } from "../input-error.js";
import type { Line } from "../lines.js";
import { columnKey, type Header, MAX_COLUMNS, MAX_LINES_ABOVE } from "../table-header.js";
import { Row } from "../table-row.js";
import { LINE_BREAK } from "../text.js";
import { SINFO_NAME_KEYS } from "./node-table.js";

/** The header of `sinfo`'s output, if it has spaces between its columns. */
export function findAlignedHeader(start: string): Header | undefined {
  for (const [index, text] of start.split(LINE_BREAK, MAX_LINES_ABOVE + 1).entries()) {
    const titles = text.trim().split(/\s+/);
    if (titles.length < 2 || titles.length > MAX_COLUMNS || /[a-z,;|"#\t]/.test(text.trim())) continue;
    const columns = titles.map((title, index) => ({ index, title, key: columnKey(title) }));
    if (columns.some(({ key }) => SINFO_NAME_KEYS.includes(key))) {
      return { line: index + 1, delimiter: " ", columns, isQuoted: false };
    }
  }
  return undefined;
}

export async function* alignedRows(
  file: string,
  header: Header,
  lines: AsyncIterable<Line>,
): AsyncGenerator<Row, void> {
  const { columns } = header;
  const [reason, size] = ["reason", "nodes"].map((wanted) => columns.find(({ key }) => key === wanted)?.index);
  for await (const { text, line } of lines) {
    const cells = text.split(/\s+/);
    if (line <= header.line || text.startsWith("#") || columns.every(({ index, title }) => cells[index] === title))
      continue;
    // A partition without nodes leaves its list of them blank.
    if (size !== undefined && cells[size] === "0") continue;
    // Only a reason has spaces in it.
    const surplus = cells.length - columns.length;
    if (reason !== undefined && surplus > 0) cells.splice(reason, surplus);
    if (cells.length !== columns.length) {
      const problem = `the row has ${cells.length} cells and the header ${columns.length}`;
      throw new InputError({ file, line }, `${problem}; put bars between the columns, as in sinfo -N -o "%N|%c|%m"`);
    }
    yield new Row(file, header, line, cells);
  }
}

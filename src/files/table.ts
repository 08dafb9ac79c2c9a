import { pipeline } from "node:stream";
import { CsvError, type CsvErrorCode, parse } from "csv-parse";
import { InputError } from "./input-error.js";
import { findHeader, type Header, HEADER_WINDOW_CHARS, type HeaderRule } from "./table-header.js";
import { Row } from "./table-row.js";
import { countLineBreaks, LINE_BREAK, streamText } from "./text.js";

const MAX_ROW_BYTES = 2 ** 20;
const MAX_GAP_MIB = 4;
const STRAY_QUOTE = 'a quote (") is in the middle of a cell; put the cell in quotes and double the ones inside it';
const SYNTAX_PROBLEMS: Partial<Record<CsvErrorCode, string>> = {
  CSV_QUOTE_NOT_CLOSED: 'a quote (") is never closed',
  CSV_MAX_RECORD_SIZE: 'the row is over the limit of 1 MiB; perhaps a quote (") is never closed',
  CSV_INVALID_CLOSING_QUOTE: STRAY_QUOTE,
  CSV_NON_TRIMABLE_CHAR_AFTER_CLOSING_QUOTE: STRAY_QUOTE,
  INVALID_OPENING_QUOTE: STRAY_QUOTE,
};

export interface TableFormat<Value> extends HeaderRule {
  /** For a table whose rows are all kept. */
  limits?: { maxMiB: number; maxLines: number };
  /** Looks at the header once, and returns what reads each row. */
  rowReader(header: Header): (row: Row) => Value;
  /** Asked after `rowReader`. With an answer, quotes are plain text. */
  unquoted?(header: Header): Realign | undefined;
}

/** Gives a row of a table without quotes one cell for each column, or says why it cannot. */
export type Realign = (cells: string[]) => string[] | { cause: string };

/**
 * Streams a delimited table, a value for each row, in memory that does not grow with the file.
 * It skips what is above the header, blank rows, `#` notes and repeats of the header.
 */
export async function* readTable<Value>(
  file: string,
  format: TableFormat<Value>,
  opened?: AsyncGenerator<string, void>,
): AsyncGenerator<Value, void> {
  const { maxMiB = Infinity, maxLines = Infinity } = format.limits ?? {};
  const pieces = opened ?? streamText(file, maxMiB);
  try {
    const start = await readStart(pieces);
    const header = findHeader(file, start, format);
    const read = format.rowReader(header);
    const unquoted = format.unquoted?.(header);
    const realign = unquoted ?? refuseSurplus(header);
    for await (const { line, cells } of records(file, header, !unquoted, textBelow(header, start, pieces))) {
      if (line > maxLines) throw new InputError({ file, line }, `the file is over the limit of ${maxLines} lines`);
      if (holdsNoData(cells, header)) continue;
      const aligned = realign(cells);
      if ("cause" in aligned) {
        const problem = `the row has ${cells.length} cells and the header ${header.columns.length}`;
        throw new InputError({ file, line }, `${problem}; ${aligned.cause}`);
      }
      yield read(new Row(file, header, line, aligned));
    }
  } finally {
    await pieces.return();
  }
}

function refuseSurplus({ columns, delimiter }: Header): Realign {
  const cause = `put quotes round a value that holds ${JSON.stringify(delimiter)}`;
  return (cells) => (cells.slice(columns.length).some(Boolean) ? { cause } : cells);
}

export async function readStart(pieces: AsyncIterator<string, void>): Promise<string> {
  let start = "";
  while (start.length < HEADER_WINDOW_CHARS) {
    const piece = await pieces.next();
    if (piece.done) break;
    start += piece.value;
  }
  return start;
}

/** A title need not be valid CSV, so the parser never sees one. */
async function* textBelow(header: Header, start: string, rest: AsyncIterable<string>): AsyncGenerator<string, void> {
  const headerEnd = [...start.matchAll(LINE_BREAK)][header.line - 1];
  if (headerEnd) yield start.slice(headerEnd.index + headerEnd[0].length);
  yield* rest;
}

interface NumberedRecord {
  line: number;
  cells: string[];
}

async function* records(
  file: string,
  header: Header,
  hasQuotes: boolean,
  text: AsyncIterable<string>,
): AsyncGenerator<NumberedRecord> {
  // The parser's own count is where a row ends, which for an open quote is the end of the file.
  let linesOfRows = 0;
  const nextLine = (): number => header.line + linesOfRows + parser.info.empty_lines + 1;
  // Its limit on a row counts no delimiters, space or blank lines.
  let [sinceRow, emptyLinesAbove] = [0, 0];
  async function* boundedText(): AsyncGenerator<string, void> {
    for await (const piece of text) {
      if (sinceRow > MAX_GAP_MIB * 2 ** 20) {
        const problem = `no row ends within the limit of ${MAX_GAP_MIB} MiB from here`;
        throw new InputError({ file, line: header.line + linesOfRows + emptyLinesAbove + 1 }, problem);
      }
      sinceRow += piece.length;
      yield piece;
    }
  }
  const parser = parse({
    delimiter: header.delimiter,
    quote: hasQuotes,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    // Otherwise it makes an Error for each, which is slow.
    skip_empty_lines: true,
    trim: true,
    max_record_size: MAX_ROW_BYTES,
    on_record: (cells: string[]): string[] => {
      const line = nextLine();
      [sinceRow, emptyLinesAbove] = [0, parser.info.empty_lines];
      linesOfRows += cells.reduce((lines, cell) => lines + countLineBreaks(cell), 1);
      // csv-parse passes on whatever this returns, but its types allow only cells.
      return { line, cells: cells.map((cell) => cell.trim()) } as unknown as string[];
    },
  });
  try {
    // An error of any stage destroys the parser, and so surfaces here rather than in the callback.
    yield* pipeline(boundedText(), parser, () => undefined) as AsyncIterable<NumberedRecord>;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError({ file, line: nextLine() }, SYNTAX_PROBLEMS[error.code] ?? error.message);
  }
}

function holdsNoData(cells: readonly string[], { columns }: Header): boolean {
  const [first = "", ...rest] = cells;
  if (!rest.some(Boolean)) return first === "" || first.startsWith("#");
  return columns.every(({ index, title }) => cells[index] === title);
}

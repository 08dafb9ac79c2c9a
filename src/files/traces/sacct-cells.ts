// Slurm puts no quotes round a cell, so a `|` or a line break in a job's name upsets its row.
import { quote } from "../input-error.js";
import type { Column } from "../table-header.js";
import type { Realign } from "../table.js";
import { type Columns, nameOf } from "./columns.js";

const FREE_TEXT =
  /^(?:jobname|(?:admin|system)?comment|constraints|container|extra|licenses|submitline|workdir|std(?:in|out|err)|wckey)$/;

/** What the cells of a column look like, by its name. */
const SHAPES: readonly (readonly [name: RegExp, cell: RegExp])[] = [
  [/^jobid/, /^\d/],
  [/^(?:submit|eligible|start|end)$/, /^(?:\d{4}-\d\d-\d\d[T ].*|\d{9,}|unknown|none)$/i],
  [/^(?:elapsed|timelimit)$/, /^(?:(?:\d+-)?\d+:[\d:.]+|unlimited|partition_limit|invalid|)$/i],
  [/^(?:elapsed|timelimit)raw$/, /^(?:\d*|unlimited|partition_limit|invalid)$/i],
  [/^(?:alloc|req)tres$/, /^(?:[\w/:.-]+=\d.*|)$/],
  [/^(?:n|alloc|req)(?:cpus|nodes)$|^reqmem$/, /^(?:\d[\d.]*[a-z?]{0,3}|)$/i],
  [/^state$/, /^[A-Z_]{4,}(?: by \d+)?$/],
];

/** The columns between two texts, which move together. */
type Stretch = { index: number; shape: RegExp | undefined; isRead: boolean }[];

/** Call it once the reader has found its columns. The surplus goes to the free text, none of which is read. */
export function sacctRealigner(columns: Columns): Realign {
  const all = columns.header.columns;
  const texts = all.filter(({ key }) => FREE_TEXT.test(nameOf(key)));
  const unused = new Set(columns.unused);
  const describe = (column: Column): Stretch[number] => ({
    index: column.index,
    shape: SHAPES.find(([name]) => name.test(nameOf(column.key)))?.[1],
    isRead: !unused.has(column),
  });
  const stretches = texts
    .slice(1)
    .map((text, before) => all.slice((texts[before]?.index ?? 0) + 1, text.index).map(describe))
    .filter((stretch) => stretch.some(({ isRead }) => isRead));
  const last = texts.at(-1)?.index ?? Infinity;
  const suspects = texts.map(({ title }) => quote(title)).join(" or ");
  return (cells) => {
    const surplus = cells.length - all.length;
    if (surplus === 0) return cells;
    if (surplus < 0) return { cause: "the row is cut short, or a job's name or comment has a line break" };
    if (texts.length === 0)
      return cells.slice(all.length).some(Boolean) ? { cause: 'a cell holds a "|"; export without its column' } : cells;
    const shifts = onlyShifts(stretches, cells, surplus);
    if (!shifts) return { cause: `${suspects} holds a "|"; export without those columns, or with --json` };
    const aligned = all.map(({ index }) => cells[index > last ? index + surplus : index] ?? "");
    for (const [position, stretch] of stretches.entries())
      for (const { index } of stretch) aligned[index] = cells[index + (shifts[position] ?? 0)] ?? "";
    return aligned;
  };
}

/** How far each stretch has moved, if there is just one answer: then the least shifts that fit are also the most. */
function onlyShifts(stretches: readonly Stretch[], cells: readonly string[], surplus: number): number[] | undefined {
  const walk = (ordered: readonly Stretch[], shift: number, step: number): number[] =>
    ordered.map((stretch) => {
      const fits = (): boolean => stretch.every(({ index, shape }) => shape?.test(cells[index + shift] ?? "") ?? true);
      while (shift >= 0 && shift <= surplus && !fits()) shift += step;
      return shift;
    });
  const [least, most] = [walk(stretches, 0, 1), walk(stretches.toReversed(), surplus, -1).reverse()];
  return least.every((shift, position) => shift === most[position]) ? least : undefined;
}

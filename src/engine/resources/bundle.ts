import {
  type Entry,
  compareEntries,
  isEmptyEntry,
  quantityOf,
  shrinkEntry,
  subtractEntry,
  sumEntries,
} from "./entry.js";

/** Entries in the order of `compareEntries`, none empty and no two that combine. */
export type Bundle = readonly Entry[];

/** Amounts by name, in thousandths. */
export type Quantities = ReadonlyMap<string, number>;

export function toBundle(entries: readonly Entry[]): Bundle {
  const runs: [Entry, ...Entry[]][] = [];
  for (const entry of entries.filter((each) => !isEmptyEntry(each)).sort(compareEntries)) {
    const run = runs.at(-1);
    if (run && compareEntries(run[0], entry) === 0) run.push(entry);
    else runs.push([entry]);
  }
  return runs.map((run) => (run.length === 1 ? run[0] : sumEntries(run[0], run)));
}

export function subtractBundle(from: Bundle, part: Bundle): Bundle {
  const left: Entry[] = [];
  let next = 0;
  for (const entry of from) {
    let match = part[next];
    while (match && compareEntries(match, entry) < 0) match = part[++next];
    const rest = match && compareEntries(match, entry) === 0 ? subtractEntry(entry, match) : entry;
    if (!isEmptyEntry(rest)) left.push(rest);
  }
  return left;
}

export function containsBundle(whole: Bundle, part: Bundle): boolean {
  return subtractBundle(part, whole).length === 0;
}

export function shrinkBundle(bundle: Bundle, limits: Quantities): Bundle {
  const rooms = new Map(limits);
  return bundle.flatMap((entry) => {
    const { name, type } = entry.kind;
    const room = rooms.get(name);
    if (room === undefined || type !== "SCALAR") return entry;
    const kept = shrinkEntry(entry, room);
    if (isEmptyEntry(kept)) return [];
    rooms.set(name, room - quantityOf(kept));
    return kept;
  });
}

export function quantityIn(entries: readonly Entry[], name: string): number {
  let quantity = 0;
  for (const entry of entries) if (entry.kind.name === name) quantity += quantityOf(entry);
  return quantity;
}

export function quantitiesOf(entries: readonly Entry[]): Quantities {
  const quantities = new Map<string, number>();
  for (const entry of entries) {
    quantities.set(entry.kind.name, (quantities.get(entry.kind.name) ?? 0) + quantityOf(entry));
  }
  return quantities;
}

// The values of protocol/values.js that take several words. assembly/wire/codec.ts is the kernel's side.
import { compareText } from "../checks.js";
import { UNIT } from "../resources/amount.js";
import { type Bundle, type Quantities, toBundle } from "../resources/bundle.js";
import { type Entry, quantityOf, rangesEntry, scalarEntry, setEntry } from "../resources/entry.js";
import { COMMON_KINDS, type Kind } from "../resources/kind.js";
import { type Range, mergeRanges } from "../resources/ranges.js";
import { type PackedBundle, type Resources, resourcesOf } from "../resources/resources.js";
import { LANES, NONE } from "./constants.js";
import type { Results } from "./results.js";
import { valueIn } from "./symbol-table.js";
import type { Symbols } from "./symbols.js";
import { WordReader, type WordWriter } from "./words.js";

/** The lanes in the order of a bundle's entries. */
const SORTED_LANES = toBundle(COMMON_KINDS.map((kind) => scalarEntry(kind, 1))).map((entry) => entry.kind);

const LANE_NAMES = COMMON_KINDS.map((kind) => kind.name);

const BYTES_A_WORD = 6;
/** Scratch for `writeKey`. */
const keyBytes: number[] = [];

/**
 * Writes a text as words that sort as its code units do. An ASCII character takes a byte, counted from 1 so that a
 * prefix comes first, and any other takes three, of which the first is above all those.
 */
export function writeKey(writer: WordWriter, text: string): void {
  let length = 0;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (unit < 0x80) {
      keyBytes[length++] = unit + 1;
    } else {
      keyBytes[length++] = 0xff;
      keyBytes[length++] = unit >> 8;
      keyBytes[length++] = unit & 0xff;
    }
  }
  writer.push(Math.ceil(length / BYTES_A_WORD));
  for (let start = 0; start < length; start += BYTES_A_WORD) {
    let word = 0;
    for (let i = start; i < start + BYTES_A_WORD; i++) word = word * 256 + (i < length ? (keyBytes[i] ?? 0) : 0);
    writer.push(word);
  }
}

/** Only a share of a GPU is finer than thousandths, and a billionth less than it was stated. */
export function toUnits(amount: number): number {
  return Number.isInteger(amount) ? amount / UNIT : Number((amount / UNIT).toFixed(6));
}

export function sortedObject<T>(pairs: [string, T][]): Record<string, T> {
  return Object.fromEntries(pairs.sort(([a], [b]) => compareText(a, b)));
}

function laneOf(name: string): number {
  for (let lane = 0; lane < LANES; lane++) if (LANE_NAMES[lane] === name) return lane;
  return NONE;
}

/** An amount for each lane, and a list of the other entries: kind, amount, copies, and a list of ranges. */
export function writeBundle(writer: WordWriter, symbols: Symbols, bundle: Bundle): void {
  const lanesAt = writer.length;
  for (let word = 0; word <= LANES; word++) writer.push(0);
  let tailLength = 0;
  for (const entry of bundle) {
    const lane = entry.kind.commonIndex;
    if (lane !== NONE) {
      writer.set(lanesAt + lane, entry.amount);
    } else {
      writer.set(lanesAt + LANES, ++tailLength);
      writeEntry(writer, symbols, entry);
    }
  }
}

function writeEntry(writer: WordWriter, symbols: Symbols, { kind, amount, copies, ranges, items }: Entry): void {
  const itemRange = (item: string): Range => {
    const { id } = symbols.item(item);
    return [id, id];
  };
  const members = kind.type === "SET" ? mergeRanges(items.map(itemRange)) : ranges;
  writer.push(symbols.kind(kind).id).push(amount).push(copies).push(members.length);
  for (const [begin, end] of members) writer.push(begin).push(end);
}

export function writeQuantities(writer: WordWriter, symbols: Symbols, quantities: Quantities): void {
  writer.push(quantities.size);
  for (const name of quantities.keys()) writer.push(symbols.name(name).id).push(quantities.get(name) ?? 0);
}

export function readQuantities(results: Results, symbols: Symbols): Quantities {
  return new Map(results.list(() => [symbols.names.valueOf(results.next()), results.next()]));
}

/** The index of a bundle that this batch has already shown, or else minus the length of the bundle that follows. */
export function readResources(results: Results, symbols: Symbols): Resources {
  const index = results.int();
  const known = index < 0 ? undefined : results.shown[index];
  if (known) return known;
  const resources = resourcesOf(new ShownBundle(results, -index, symbols));
  results.shown.push(resources);
  return resources;
}

/** Bundles are copied out of the results onto shared pages, since an array for each would cost more than decoding it. */
const PAGE_WORDS = 1024;
let page = new Float64Array(0);
let pageUsed = 0;

/** A bundle as the kernel wrote it. It refers to words and symbols that never change, and not to the engine. */
class ShownBundle implements PackedBundle {
  readonly #words: Float64Array;
  readonly #start: number;
  readonly #kinds: readonly (Kind | undefined)[];
  readonly #items: readonly (string | undefined)[];

  constructor(results: Results, length: number, symbols: Symbols) {
    if (pageUsed + length > page.length) {
      page = new Float64Array(Math.max(length, PAGE_WORDS));
      pageUsed = 0;
    }
    this.#words = page;
    this.#start = pageUsed;
    for (let left = length; left > 0; left--) page[pageUsed++] = results.next();
    this.#kinds = symbols.kinds.byId;
    this.#items = symbols.items.byId;
  }

  quantityOf(name: string): number {
    const lane = laneOf(name);
    let quantity = lane === NONE ? 0 : (this.#words[this.#start + lane] ?? 0);
    const reader = new WordReader(this.#words, this.#start + LANES);
    for (let left = reader.next(); left > 0; left--) {
      const kind = valueIn(this.#kinds, reader.next());
      const amount = reader.next();
      const copies = reader.next();
      if (kind.name === name) quantity += quantityOf({ kind, amount, copies });
      reader.skip(2 * reader.next());
    }
    return quantity;
  }

  unpack(): Bundle {
    const entries: Entry[] = [];
    for (const kind of SORTED_LANES) {
      const amount = this.#words[this.#start + kind.commonIndex] ?? 0;
      if (amount > 0) entries.push(scalarEntry(kind, amount));
    }
    const reader = new WordReader(this.#words, this.#start + LANES);
    let isSorted = true;
    for (let left = reader.next(); left > 0; left--) {
      const entry = this.#readEntry(reader);
      isSorted &&= (entries.at(-1)?.kind.identity ?? "") < entry.kind.identity;
      entries.push(entry);
    }
    return isSorted ? entries : toBundle(entries);
  }

  #readEntry(reader: WordReader): Entry {
    const kind = valueIn(this.#kinds, reader.next());
    const amount = reader.next();
    const copies = reader.next();
    const members = reader.list((): Range => [reader.next(), reader.next()]);
    if (kind.type === "SCALAR") return scalarEntry(kind, amount, copies);
    if (kind.type === "RANGES") return rangesEntry(kind, members);
    const items: string[] = [];
    for (const [begin, end] of members) for (let id = begin; id <= end; id++) items.push(valueIn(this.#items, id));
    return setEntry(kind, items);
  }
}

import { byShrinkOrder, copyKey, entryToJSON, isIndivisible, isScalar, sizeOf } from "./entries.js";
import { parseEntries } from "./parse.js";
import { amountOf } from "./quantities.js";
import { kinds } from "./values.js";

function indexOfMatch(entries, wanted) {
  return entries.findIndex(
    (entry) => entry.key === wanted.key && (!isIndivisible(wanted) || entry.value === wanted.value),
  );
}

function addEntry(entries, added) {
  if (sizeOf(added) === 0) return;
  const index = isIndivisible(added) ? -1 : indexOfMatch(entries, added);
  if (index < 0) entries.push(added);
  else entries[index] = { ...added, value: kinds[added.type].add(entries[index].value, added.value) };
}

function subtractEntry(entries, taken) {
  const index = indexOfMatch(entries, taken);
  if (index < 0) return;
  entries[index] = { ...entries[index], value: kinds[taken.type].subtract(entries[index].value, taken.value) };
  if (sizeOf(entries[index]) === 0) entries.splice(index, 1);
}

/** An immutable set of entries. Each copy of an indivisible entry, shared or not, is an entry of its own. */
export class Bundle {
  static EMPTY = new Bundle([]);

  static of = (entries) => Bundle.EMPTY.add({ entries });

  static parse = (input) => (input instanceof Bundle ? input : Bundle.of(parseEntries(input)));

  static sum = (bundles) => Bundle.of(bundles.flatMap((bundle) => bundle.entries));

  constructor(entries) {
    this.entries = entries;
  }

  get isEmpty() {
    return this.entries.length === 0;
  }

  add(other) {
    const entries = [...this.entries];
    for (const entry of other.entries) addEntry(entries, entry);
    return new Bundle(entries);
  }

  subtract(other) {
    const entries = [...this.entries];
    for (const entry of other.entries) subtractEntry(entries, entry);
    return new Bundle(entries);
  }

  contains(other) {
    return other.subtract(this).isEmpty;
  }

  equals(other) {
    return this.contains(other) && other.contains(this);
  }

  filter(predicate) {
    return new Bundle(this.entries.filter(predicate));
  }

  map(change) {
    return Bundle.of(this.entries.map(change));
  }

  /** With one copy of each shared volume. */
  distinct() {
    return this.filter((entry, index) => !entry.shared || indexOfMatch(this.entries, entry) === index);
  }

  quantities() {
    const quantities = new Map();
    for (const entry of this.distinct().entries) {
      quantities.set(entry.name, amountOf(quantities, entry.name) + sizeOf(entry));
    }
    return quantities;
  }

  get(name) {
    return amountOf(this.quantities(), name) / 1000;
  }

  shrinkToLimits(limits) {
    if (limits.size === 0) return this;
    const left = new Map(limits);
    const keptShared = new Set();
    const kept = [];
    for (const entry of this.entries.toSorted(byShrinkOrder)) {
      if (!isScalar(entry) || !left.has(entry.name) || keptShared.has(copyKey(entry))) {
        kept.push(entry);
        continue;
      }
      const value = Math.min(entry.value, left.get(entry.name));
      if (value === 0 || (value < entry.value && isIndivisible(entry))) continue;
      kept.push({ ...entry, value });
      left.set(entry.name, left.get(entry.name) - value);
      if (entry.shared) keptShared.add(copyKey(entry));
    }
    return new Bundle(kept);
  }

  shrinkToQuantities(quantities) {
    return this.filter((entry) => quantities.has(entry.name)).shrinkToLimits(quantities);
  }

  toJSON() {
    return this.entries.map(entryToJSON);
  }
}

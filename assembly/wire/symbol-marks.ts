import { KindFlag, LANES, Space } from "../../src/engine/kernel/constants";
import { BitSet } from "../collections/bit-set";
import { Bundle } from "../resources/bundle";
import { Quantities } from "../resources/quantities";

/** The symbols that live state refers to. The host adds those that they refer to in turn. */
export class SymbolMarks {
  private spaces: StaticArray<BitSet> = new StaticArray<BitSet>(Space.Count);
  /** The work that the sweep has done. */
  visited: i32 = 0;

  constructor() {
    for (let space = 0; space < Space.Count; space++) this.spaces[space] = new BitSet();
  }

  mark(space: Space, id: i32): void {
    this.spaces[space].add(id);
    this.visited++;
  }

  markNames(quantities: Quantities): void {
    for (let i = LANES; i < quantities.length; i++) this.mark(Space.Name, quantities.nameAt(i));
  }

  markBundle(bundle: Bundle): void {
    this.visited++;
    for (let i = 0; i < bundle.size; i++) {
      const entry = bundle.at(i);
      this.mark(Space.Kind, entry.kind.id);
      if (!entry.kind.is(KindFlag.Set)) continue;
      const bounds = entry.members!.bounds;
      for (let j = 0; j < entry.members!.length; j += 2) {
        for (let item = i32(bounds[j]); item <= i32(bounds[j + 1]); item++) this.mark(Space.Item, item);
      }
    }
  }

  idsBySpace(): Array<Array<i32>> {
    return this.spaces.map<Array<i32>>((ids: BitSet): Array<i32> => ids.values());
  }
}

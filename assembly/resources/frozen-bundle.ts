import { fold, foldNumber, foldObject } from "../collections/hash";
import { Bundle } from "./bundle";

const RECENT_BITS = 11;

const recent = new StaticArray<FrozenBundle | null>(1 << RECENT_BITS);

/**
 * A bundle that never changes. Freezing reuses an equal recent one, so a thousand like agents, offers or tasks share
 * one, and it crosses to the host once a batch. Nothing relies on equal bundles being the same object.
 */
export class FrozenBundle extends Bundle {
  /** When it was last written to the results, counted in bundles written. */
  shownAt: f64 = -1;

  static of(bundle: Bundle): FrozenBundle {
    const slot = i32(hashOf(bundle) >> (64 - RECENT_BITS));
    const known = unchecked(recent[slot]);
    if (known !== null && known.isCopyOf(bundle)) return known;
    const frozen = new FrozenBundle();
    frozen.copyLanes(bundle);
    if (bundle.size !== 0) frozen.reserve(bundle.size);
    for (let i = 0; i < bundle.size; i++) frozen.append(bundle.at(i));
    unchecked((recent[slot] = frozen));
    return frozen;
  }

  @inline
  private isCopyOf(other: Bundle): bool {
    if (this.size !== other.size || !this.equalsLanes(other)) return false;
    for (let i = 0; i < this.size; i++) {
      const mine = this.at(i);
      const theirs = other.at(i);
      if (mine.kind !== theirs.kind || mine.members !== theirs.members) return false;
      if (mine.amount !== theirs.amount || mine.copies !== theirs.copies) return false;
    }
    return true;
  }
}

function hashOf(bundle: Bundle): u64 {
  let hash = fold(fold(0, i64x2.extract_lane(bundle.low, 0)), i64x2.extract_lane(bundle.low, 1));
  hash = fold(fold(hash, i64x2.extract_lane(bundle.high, 0)), i64x2.extract_lane(bundle.high, 1));
  for (let i = 0; i < bundle.size; i++) {
    const entry = bundle.at(i);
    hash = foldNumber(foldObject(foldObject(hash, entry.kind), entry.members), entry.amount);
  }
  return hash;
}

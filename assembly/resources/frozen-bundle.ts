import { fold, foldNumber, foldObject } from "../collections/hash";
import { Bundle } from "./bundle";

const RECENT_BITS = 11;

const recent = new StaticArray<FrozenBundle | null>(1 << RECENT_BITS);
/** More bits of each one's hash, which spare fetching a bundle that is not the one. */
const recentTags = new StaticArray<u32>(1 << RECENT_BITS);

/**
 * A bundle that never changes. Freezing reuses an equal recent one, so a thousand like agents, offers or tasks share
 * one, and it crosses to the host once a batch. Nothing relies on equal bundles being the same object.
 */
export class FrozenBundle extends Bundle {
  /** When it was last written to the results, counted in bundles written. */
  shownAt: f64 = -1;

  static of(bundle: Bundle): FrozenBundle {
    const hash = hashOf(bundle);
    const slot = i32(hash >> (64 - RECENT_BITS));
    const tag = u32(hash >> 24);
    const known = unchecked(recentTags[slot]) === tag ? unchecked(recent[slot]) : null;
    if (known !== null && known.equalsLanes(bundle) && known.hasTailOf(bundle)) return known;
    const frozen = new FrozenBundle();
    frozen.copyLanes(bundle);
    if (bundle.size !== 0) frozen.copyTail(bundle);
    unchecked((recent[slot] = frozen));
    unchecked((recentTags[slot] = tag));
    return frozen;
  }

  /** Agents that differ in their amounts often have the same ports, so the latest tail is shared if it is equal. */
  private copyTail(bundle: Bundle): void {
    const latest = latestWithTail;
    if (latest !== null && latest.hasTailOf(bundle)) {
      this.entries = latest.entries;
      this.size = latest.size;
      this.tailFlags = latest.tailFlags;
      return;
    }
    this.reserve(bundle.size);
    for (let i = 0; i < bundle.size; i++) this.append(bundle.at(i));
    latestWithTail = this;
  }
}

let latestWithTail: FrozenBundle | null = null;

function hashOf(bundle: Bundle): u64 {
  let hash = fold(fold(0, i64x2.extract_lane(bundle.low, 0)), i64x2.extract_lane(bundle.low, 1));
  hash = fold(fold(hash, i64x2.extract_lane(bundle.high, 0)), i64x2.extract_lane(bundle.high, 1));
  for (let i = 0; i < bundle.size; i++) {
    const entry = bundle.at(i);
    hash = foldNumber(foldObject(foldObject(hash, entry.kind), entry.shareMembers()), entry.amount);
  }
  return hash;
}

import { fold, foldNumber, foldObject } from "../collections/hash";
import { Bundle } from "./bundle";
import { Entry } from "./entry";

const RECENT_BITS = 11;
const RECENT_TAILS = 256;

const recent = new StaticArray<FrozenBundle | null>(1 << RECENT_BITS);
/** More bits of each one's hash, which spare fetching a bundle that is not the one. */
const recentTags = new StaticArray<u32>(1 << RECENT_BITS);
/** By the hash of the tail alone, since agents that differ in their amounts often have the same ports. */
const recentTails = new StaticArray<FrozenBundle | null>(RECENT_TAILS);

/**
 * A bundle that never changes. Freezing reuses an equal recent one, so a thousand like agents, offers or tasks share
 * one, and it crosses to the host once a batch. Nothing relies on equal bundles being the same object.
 */
export class FrozenBundle extends Bundle {
  /** When it was last written to the results, counted in bundles written. */
  shownAt: f64 = -1;

  @inline
  static of(bundle: Bundle): FrozenBundle {
    const last = latest;
    if (((last.size | bundle.size) === 0 || last.entries === bundle.entries) && last.equalsLanes(bundle)) return last;
    return (latest = FrozenBundle.findOrMake(bundle));
  }

  private static findOrMake(bundle: Bundle): FrozenBundle {
    const tailHash = bundle.frozenTailHash !== 0 || bundle.size === 0 ? bundle.frozenTailHash : hashTail(bundle);
    let hash = fold(fold(tailHash, i64x2.extract_lane(bundle.low, 0)), i64x2.extract_lane(bundle.low, 1));
    hash = fold(fold(hash, i64x2.extract_lane(bundle.high, 0)), i64x2.extract_lane(bundle.high, 1));
    const slot = i32(hash >> (64 - RECENT_BITS));
    const tag = u32(hash >> 24);
    const known = unchecked(recentTags[slot]) === tag ? unchecked(recent[slot]) : null;
    if (known !== null && known.equalsLanes(bundle) && known.hasTailOf(bundle)) return known;

    const frozen = new FrozenBundle();
    frozen.copyLanes(bundle);
    if (bundle.frozenTailHash !== 0) frozen.shareTailOf(bundle);
    else if (bundle.size !== 0) frozen.freezeTailOf(bundle, tailHash);
    unchecked((recent[slot] = frozen));
    unchecked((recentTags[slot] = tag));
    return frozen;
  }

  private freezeTailOf(bundle: Bundle, tailHash: u32): void {
    const slot = (tailHash >> 1) % RECENT_TAILS;
    const known = recentTails[slot];
    if (known !== null && known.hasTailOf(bundle)) return this.shareTailOf(known);
    this.entries = new StaticArray<Entry | null>(bundle.size);
    for (let i = 0; i < bundle.size; i++) {
      const entry = new Entry(bundle.at(i).kind);
      entry.copy(bundle.at(i));
      this.entries[i] = entry;
    }
    this.size = bundle.size;
    this.tailFlags = bundle.tailFlags;
    this.frozenTailHash = tailHash;
    recentTails[slot] = this;
  }
}

let latest = new FrozenBundle();

/** Never zero. */
function hashTail(bundle: Bundle): u32 {
  let hash: u64 = 0;
  for (let i = 0; i < bundle.size; i++) {
    const entry = bundle.at(i);
    hash = foldNumber(foldObject(foldObject(hash, entry.kind), entry.shareMembers()), entry.amount);
  }
  return u32(hash >> 32) | 1;
}

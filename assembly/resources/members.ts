import { foldNumber } from "../collections/hash";
import { List } from "../collections/list";

const RECENT_BITS = 10;

const recent = new StaticArray<Members | null>(1 << RECENT_BITS);

/**
 * The members of a set or of ranges: sorted, merged and never empty. They belong to one entry, whose arithmetic
 * overwrites them, until they are shared; from then on they never change.
 */
export class Members {
  count: f64 = 0;
  /** The number of bounds: each range's begin and end, both included. */
  length: i32 = 0;
  isShared: bool = false;

  constructor(readonly bounds: StaticArray<f64>) {}

  /** These members or equal recent ones, for several entries to refer to. */
  shared(): Members {
    let hash: u64 = 0;
    for (let i = 0; i < this.length; i++) hash = foldNumber(hash, this.bounds[i]);
    const slot = i32(hash >> (64 - RECENT_BITS));
    const known = recent[slot];
    if (known !== null && known.count === this.count && known.contains(this)) return known;
    this.isShared = true;
    recent[slot] = this;
    return this;
  }

  contains(other: Members): bool {
    const mine = this.bounds;
    const theirs = other.bounds;
    for (let i = 0, j = 0; j < other.length; j += 2) {
      while (i < this.length && mine[i + 1] < theirs[j]) i += 2;
      if (i === this.length || mine[i] > theirs[j] || mine[i + 1] < theirs[j + 1]) return false;
    }
    return true;
  }

  /** The result takes the place of these members. */
  add(other: Members): Members {
    const mine = this.bounds;
    const theirs = other.bounds;
    for (let i = 0, j = 0; i < this.length || j < other.length;) {
      if (j === other.length || (i < this.length && mine[i] < theirs[j])) {
        membersBuilder.add(mine[i], mine[i + 1]);
        i += 2;
      } else {
        membersBuilder.add(theirs[j], theirs[j + 1]);
        j += 2;
      }
    }
    return membersBuilder.finish(this)!;
  }

  /** The result takes the place of these members, and is null if nothing is left. */
  subtract(other: Members): Members | null {
    if (this === other) return null;
    const mine = this.bounds;
    const holes = other.bounds;
    for (let i = 0, j = 0; i < this.length; i += 2) {
      let from = mine[i];
      const end = mine[i + 1];
      for (; j < other.length && holes[j] <= end; j += 2) {
        if (holes[j] > from) membersBuilder.add(from, holes[j] - 1);
        from = max(from, holes[j + 1] + 1);
        // This hole may reach into the next range too.
        if (holes[j + 1] > end) break;
      }
      if (from <= end) membersBuilder.add(from, end);
    }
    return membersBuilder.finish(this);
  }
}

/** Builds Members from ranges in the order of their beginnings. */
class MembersBuilder {
  private bounds: List<f64> = new List<f64>();

  add(begin: f64, end: f64): void {
    const bounds = this.bounds;
    const last = bounds.length - 1;
    if (last > 0 && begin <= bounds.at(last) + 1) {
      bounds.set(last, max(bounds.at(last), end));
    } else {
      bounds.push(begin);
      bounds.push(end);
    }
  }

  /** Overwrites `old` if it can. Else a thousand changes within one command would leave a thousand copies. */
  finish(old: Members | null): Members | null {
    const bounds = this.bounds;
    const length = bounds.length;
    if (length === 0) return null;
    const isPrivate = old !== null && !old.isShared;
    const fits = isPrivate && old!.bounds.length >= length;
    const members = fits ? old! : new Members(new StaticArray<f64>(isPrivate ? 2 * length : length));
    members.length = length;
    members.count = 0;
    for (let i = 0; i < length; i += 2) {
      members.bounds[i] = bounds.at(i);
      members.bounds[i + 1] = bounds.at(i + 1);
      members.count += bounds.at(i + 1) - bounds.at(i) + 1;
    }
    bounds.truncate(0);
    return members;
  }
}

export const membersBuilder = new MembersBuilder();

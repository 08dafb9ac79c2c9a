import { foldNumber } from "../collections/hash";

const RECENT_BITS = 10;

/** The members of a set or of ranges: sorted, merged, never empty, and immutable, so that bundles share them. */
export class Members {
  constructor(
    /** Each range's begin and end, both included. */
    readonly bounds: StaticArray<f64>,
    readonly count: f64,
  ) {}

  contains(other: Members): bool {
    if (this === other) return true;
    const mine = this.bounds;
    const theirs = other.bounds;
    for (let i = 0, j = 0; j < theirs.length; j += 2) {
      while (i < mine.length && mine[i + 1] < theirs[j]) i += 2;
      if (i === mine.length || mine[i] > theirs[j] || mine[i + 1] < theirs[j + 1]) return false;
    }
    return true;
  }

  union(other: Members): Members {
    const mine = this.bounds;
    const theirs = other.bounds;
    for (let i = 0, j = 0; i < mine.length || j < theirs.length;) {
      if (j === theirs.length || (i < mine.length && mine[i] < theirs[j])) {
        membersBuilder.add(mine[i], mine[i + 1]);
        i += 2;
      } else {
        membersBuilder.add(theirs[j], theirs[j + 1]);
        j += 2;
      }
    }
    return membersBuilder.finish()!;
  }

  /** Null if nothing is left. */
  without(other: Members): Members | null {
    if (this === other) return null;
    const mine = this.bounds;
    const holes = other.bounds;
    for (let i = 0, j = 0; i < mine.length; i += 2) {
      let from = mine[i];
      const end = mine[i + 1];
      for (; j < holes.length && holes[j] <= end; j += 2) {
        if (holes[j] > from) membersBuilder.add(from, holes[j] - 1);
        from = max(from, holes[j + 1] + 1);
        // This hole may reach into the next range too.
        if (holes[j + 1] > end) break;
      }
      if (from <= end) membersBuilder.add(from, end);
    }
    return membersBuilder.finish();
  }
}

/** Builds Members from ranges in the order of their beginnings, and reuses an equal recent result. */
class MembersBuilder {
  private bounds: Array<f64> = new Array<f64>(0);
  private recent: StaticArray<Members | null> = new StaticArray<Members | null>(1 << RECENT_BITS);

  add(begin: f64, end: f64): void {
    const bounds = this.bounds;
    const last = bounds.length - 1;
    if (last > 0 && begin <= bounds[last] + 1) {
      bounds[last] = max(bounds[last], end);
    } else {
      bounds.push(begin);
      bounds.push(end);
    }
  }

  finish(): Members | null {
    const bounds = this.bounds;
    if (bounds.length === 0) return null;
    let hash: u64 = 0;
    let count: f64 = 0;
    for (let i = 0; i < bounds.length; i += 2) {
      hash = foldNumber(foldNumber(hash, bounds[i]), bounds[i + 1]);
      count += bounds[i + 1] - bounds[i] + 1;
    }
    const slot = i32(hash >> (64 - RECENT_BITS));
    let members = this.recent[slot];
    if (members === null || !this.isBuilding(members.bounds)) {
      members = new Members(StaticArray.fromArray(bounds), count);
      this.recent[slot] = members;
    }
    bounds.length = 0;
    return members;
  }

  private isBuilding(bounds: StaticArray<f64>): bool {
    if (bounds.length !== this.bounds.length) return false;
    for (let i = 0; i < bounds.length; i++) if (bounds[i] !== this.bounds[i]) return false;
    return true;
  }
}

export const membersBuilder = new MembersBuilder();

import { foldObject } from "../collections/hash";
import { Bundle } from "../resources/bundle";
import { FrozenBundle } from "../resources/frozen-bundle";
import { Subscription } from "./framework";
import { OfferAgent } from "./offer-agent";

export class Refusal {
  /** Its place in the queue of expiries. */
  queuedAt: i32 = 0;
  previous: Refusal | null = null;
  /** The subscription's next refusal, on any agent. */
  next: Refusal | null = null;

  constructor(
    readonly expiresAt: f64,
    readonly agent: OfferAgent,
    readonly subscription: Subscription,
    readonly bundle: FrozenBundle,
  ) {}
}

const enum Column {
  Subscription,
  Bundle,
  Refusal,
  Count,
}

/**
 * An agent's refusals by subscription: an open hash table whose rows repeat the two fields that a cycle reads, so
 * that it need not fetch the refusal. It holds plain addresses; the queue of expiries keeps the refusals alive.
 */
export class RefusalTable {
  size: i32 = 0;
  private mask: i32 = 1;
  private cells: StaticArray<usize> = new StaticArray<usize>(2 * Column.Count);

  /** Whether a refusal by the subscription contains the bundle. */
  @inline
  covers(subscription: Subscription, bundle: Bundle): bool {
    const key = changetype<usize>(subscription);
    for (let row = this.homeOf(key); this.isTaken(row); row = this.after(row)) {
      if (this.cell(row, Column.Subscription) === key && this.bundleAt(row).contains(bundle)) return true;
    }
    return false;
  }

  /** When `covers` stops being true. */
  coveredUntil(subscription: Subscription, bundle: Bundle): f64 {
    const key = changetype<usize>(subscription);
    let until: f64 = -Infinity;
    for (let row = this.homeOf(key); this.isTaken(row); row = this.after(row)) {
      if (this.cell(row, Column.Subscription) !== key || !this.bundleAt(row).contains(bundle)) continue;
      until = max(until, this.at(row).expiresAt);
    }
    return until;
  }

  /** Another refusal that this one makes needless, or null. */
  outdoneBy(refusal: Refusal): Refusal | null {
    const key = changetype<usize>(refusal.subscription);
    for (let row = this.homeOf(key); this.isTaken(row); row = this.after(row)) {
      if (this.cell(row, Column.Subscription) !== key) continue;
      if (this.at(row).expiresAt <= refusal.expiresAt && refusal.bundle.contains(this.bundleAt(row)))
        return this.at(row);
    }
    return null;
  }

  add(refusal: Refusal): void {
    if (++this.size * 4 > (this.mask + 1) * 3) this.grow();
    this.place(changetype<usize>(refusal.subscription), changetype<usize>(refusal.bundle), changetype<usize>(refusal));
  }

  remove(refusal: Refusal): void {
    let row = this.homeOf(changetype<usize>(refusal.subscription));
    while (!this.isTaken(row) || this.at(row) !== refusal) row = this.after(row);
    this.size--;
    this.cells[row * Column.Count] = 0;
    // The rows behind the gap may have passed this place on their way, so they are placed again.
    for (row = this.after(row); this.isTaken(row); row = this.after(row)) {
      const key = this.cell(row, Column.Subscription);
      this.cells[row * Column.Count] = 0;
      this.place(key, this.cell(row, Column.Bundle), this.cell(row, Column.Refusal));
    }
  }

  values(): Array<Refusal> {
    const values = new Array<Refusal>(0);
    for (let row = 0; row <= this.mask; row++) if (this.isTaken(row)) values.push(this.at(row));
    return values;
  }

  private grow(): void {
    const old = this.cells;
    this.mask = this.mask * 2 + 1;
    this.cells = new StaticArray<usize>(old.length * 2);
    for (let i = 0; i < old.length; i += Column.Count) if (old[i] !== 0) this.place(old[i], old[i + 1], old[i + 2]);
  }

  private place(key: usize, bundle: usize, refusal: usize): void {
    let row = this.homeOf(key);
    while (this.isTaken(row)) row = this.after(row);
    const cells = this.cells;
    cells[row * Column.Count + Column.Subscription] = key;
    cells[row * Column.Count + Column.Bundle] = bundle;
    cells[row * Column.Count + Column.Refusal] = refusal;
  }

  @inline
  private homeOf(key: usize): i32 {
    return i32(foldObject(0, key) >> 40) & this.mask;
  }

  @inline
  private after(row: i32): i32 {
    return (row + 1) & this.mask;
  }

  @inline
  private cell(row: i32, column: Column): usize {
    return unchecked(this.cells[row * Column.Count + column]);
  }

  @inline
  private isTaken(row: i32): bool {
    return this.cell(row, Column.Subscription) !== 0;
  }

  @inline
  private bundleAt(row: i32): FrozenBundle {
    return changetype<FrozenBundle>(this.cell(row, Column.Bundle));
  }

  @inline
  private at(row: i32): Refusal {
    return changetype<Refusal>(this.cell(row, Column.Refusal));
  }
}

import { DominantShare } from "../fairness/dominant-share";
import { Ranked } from "../fairness/ranked";

export const dominantShare = new DominantShare();

/** Whoever competes by DRF: a role, a role's own entry, or a framework within a role. In `held`, a shared volume counts once. */
export abstract class DrfClient extends Ranked {
  grants: f64 = 0;
  /** Whether the next cycle must try it on the sleeping agents too. */
  isChanged: bool = false;

  /** Call after a change of `isChanged`. */
  restate(): void {
    this.markStale();
  }

  @inline
  get above(): DrfClient | null {
    return changetype<DrfClient | null>(this.parent);
  }

  @inline
  rank(weight: f64): void {
    if (!this.hasSiblings) return;
    const share = dominantShare.of(this.held);
    this.setRank(weight === 1 ? share : share / weight, this.grants);
  }

  isWithin(ancestor: DrfClient): bool {
    const above = this.above;
    return this === ancestor || (above !== null && above.isWithin(ancestor));
  }
}

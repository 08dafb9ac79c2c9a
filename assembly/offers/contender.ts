import { DominantShare } from "../fairness/dominant-share";
import { Ranked } from "../fairness/ranked";
import { Quantities } from "../resources/quantities";

export const dominantShare = new DominantShare();

/** Whoever competes by DRF: a role, a role's own entry, or a framework within a role. */
export abstract class Contender extends Ranked {
  /** The scalars that its subtree holds, with each shared volume once. */
  readonly held: Quantities = new Quantities();
  grants: f64 = 0;

  @inline
  get above(): Contender | null {
    return changetype<Contender | null>(this.parent);
  }

  @inline
  protected rank(weight: f64): void {
    if (!this.hasSiblings) return;
    this.share = dominantShare.of(this.held) / weight;
    this.tieBreak = this.grants;
  }

  isWithin(ancestor: Contender): bool {
    const above = this.above;
    return this === ancestor || (above !== null && above.isWithin(ancestor));
  }
}

import { NONE } from "../../src/engine/kernel/constants";
import { PromisedOverLimit, Rejection, SubRolesOverGuarantee } from "../generated/allocator";
import { Lanes } from "../resources/lanes";
import { NO_QUANTITIES, Quantities } from "../resources/quantities";

/** Running totals of a role that has a quota, or is above one that has. */
export class Quota {
  /** limit − consumed */
  readonly left: Quantities = Quantities.unlimited();
  /** min(left, max(guarantee − consumed, needBelow)) */
  readonly need: Quantities = new Quantities();
  /** The sum of the sub-roles' needs. */
  needBelow: Quantities = NO_QUANTITIES;
  /** need − needBelow: what any role in the subtree may claim. Until a sub-role has a Quota, it is `need` itself. */
  spare: Quantities = NO_QUANTITIES;
  readonly guarantees: Quantities = new Quantities();
  readonly limits: Quantities = Quantities.unlimited();
  /** max(guarantee, promisedBelow) */
  readonly promised: Quantities = new Quantities();
  promisedBelow: Quantities = NO_QUANTITIES;
  /** How many sub-roles have a Quota. */
  quotasBelow: i32 = 0;

  constructor(readonly above: Quota | null) {
    this.spare = this.need;
    if (above !== null) above.addBelow();
  }

  get isStated(): bool {
    return !this.guarantees.isBlank || !this.limits.isBlank;
  }

  /** Call for each quota from a changed one upwards, the root's excepted. */
  update(consumed: Quantities): void {
    const need = this.need;
    const siblingsNeed = this.above!.needBelow;
    siblingsNeed.subtract(need);
    this.left.copy(this.limits);
    this.left.subtract(consumed);
    need.copy(this.guarantees);
    need.subtract(consumed);
    need.raiseTo(this.needBelow);
    need.lowerTo(this.left);
    siblingsNeed.add(need);
    if (this.isLeaf) return;
    this.spare.copy(need);
    this.spare.subtract(this.needBelow);
  }

  /** A shorter `update` for when the role has taken more in the lanes alone, and no sub-role has a Quota. */
  @inline
  take(taken: Lanes): void {
    const need = this.need;
    const low = f64x2.pmin(need.low, taken.low);
    const high = f64x2.pmin(need.high, taken.high);
    need.subtractPairs(low, high);
    changetype<Quota>(this.above).needBelow.subtractPairs(low, high);
    this.left.subtractLanes(taken);
  }

  @inline
  get isLeaf(): bool {
    return this.spare === this.need;
  }

  /** Whether no other quota bears on the roles that have this one nearest. The root's bounds and owes nothing. */
  @inline
  get standsAlone(): bool {
    const above = this.above;
    return above === null || (above.above === null && this.isLeaf);
  }

  private addBelow(): void {
    this.quotasBelow++;
    if (!this.isLeaf) return;
    this.needBelow = new Quantities();
    this.promisedBelow = new Quantities();
    this.spare = new Quantities();
    this.spare.copy(this.need);
  }

  /** As `update`, after a change of guarantees. */
  updatePromise(): void {
    const siblingsPromise = this.above!.promisedBelow;
    siblingsPromise.subtract(this.promised);
    this.promised.copy(this.guarantees);
    this.promised.raiseTo(this.promisedBelow);
    siblingsPromise.add(this.promised);
  }

  /** Null unless its promises break a rule. */
  findBreach(role: i32): Rejection | null {
    const over = this.promised.nameAbove(this.limits);
    if (over !== NONE) return new PromisedOverLimit(role, over, this.promised.get(over), this.limits.get(over));
    const stated = this.guarantees;
    for (let i = 0; i < stated.length; i++) {
      const below = this.promisedBelow.get(stated.nameAt(i));
      if (stated.isListed(i) && below > stated.amountAt(i)) {
        return new SubRolesOverGuarantee(role, stated.nameAt(i), below, stated.amountAt(i));
      }
    }
    return null;
  }
}

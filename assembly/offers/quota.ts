import { NONE, Status } from "../../src/kernel/protocol";
import { Quantities } from "../resources/quantities";
import { output } from "../wire/words";

/** Running totals of a role that has a quota, or is above one that has. */
export class Quota {
  /** Scalars reserved to the subtree, held or not, and the plain resources that it holds. */
  readonly consumed: Quantities = new Quantities();
  readonly guarantees: Quantities = new Quantities();
  readonly limits: Quantities = Quantities.unlimited();
  /** limit − consumed */
  readonly left: Quantities = Quantities.unlimited();
  /** min(left, max(guarantee − consumed, needBelow)) */
  readonly need: Quantities = new Quantities();
  /** The sum of the sub-roles' needs. */
  readonly needBelow: Quantities = new Quantities();
  /** need − needBelow: what any role in the subtree may claim. */
  readonly spare: Quantities = new Quantities();
  /** max(guarantee, promisedBelow) */
  readonly promised: Quantities = new Quantities();
  readonly promisedBelow: Quantities = new Quantities();
  /** How many sub-roles have a Quota. */
  quotasBelow: i32 = 0;

  constructor(readonly above: Quota | null) {}

  get isStated(): bool {
    return !this.guarantees.isBlank || !this.limits.isBlank;
  }

  /** Call for each quota from a changed one upwards, the root's excepted. */
  updateNeed(): void {
    const consumed = this.consumed;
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
    this.spare.copy(need);
    this.spare.subtract(this.needBelow);
  }

  /** Likewise, after a change of guarantees. */
  updatePromise(): void {
    const siblingsPromise = this.above!.promisedBelow;
    siblingsPromise.subtract(this.promised);
    this.promised.copy(this.guarantees);
    this.promised.raiseTo(this.promisedBelow);
    siblingsPromise.add(this.promised);
  }

  /** Writes the status that refuses this quota, if its promises break a rule. */
  reportBreach(role: i32): bool {
    const name = this.promised.nameAbove(this.limits);
    if (name !== NONE) return report(Status.PromisedOverLimit, role, name, this.promised, this.limits);
    const stated = this.guarantees;
    for (let i = 0; i < stated.length; i++) {
      if (!stated.isListed(i) || this.promisedBelow.get(stated.nameAt(i)) <= stated.amountAt(i)) continue;
      return report(Status.SubRolesOverGuarantee, role, stated.nameAt(i), this.promisedBelow, stated);
    }
    return false;
  }
}

function report(status: Status, role: i32, name: i32, amounts: Quantities, bounds: Quantities): bool {
  output.int(status);
  output.int(role);
  output.int(name);
  output.number(amounts.get(name));
  output.number(bounds.get(name));
  return true;
}

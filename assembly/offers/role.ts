import { ROOT_ROLE } from "../../src/engine/kernel/constants";
import { List } from "../collections/list";
import { EMPTY_KEY, SortKey } from "../collections/sort-key";
import { Table } from "../collections/table";
import { Quantities } from "../resources/quantities";
import {
  ANYONE,
  LANE_BITS,
  NAME_BITS,
  CHANGED,
  ANY_IN_TAIL,
  extraBits,
  nameBits,
  narrowed,
  withOwed,
} from "./eligibility-mask";
import { DrfClient } from "./drf-client";
import { LowestMinimums } from "./min-allocatable";
import { Quota } from "./quota";

export const lowestMinimums = new LowestMinimums();

/** A role's own frameworks, competing as one with its sub-roles. Its empty name puts it first among equals. */
class OwnEntry extends DrfClient {
  constructor() {
    super(EMPTY_KEY);
  }

  protected assess(): void {
    this.rank(1);
    this.mask = this.children.mask;
  }
}

/** Totals over a role's subtree that most roles never have. */
class RareTotals {
  /** Scalars that are reserved to the subtree, held or not. */
  readonly reserved: Quantities = new Quantities();
  readonly heldReserved: Quantities = new Quantities();
  /** Those that are not reserved. */
  readonly heldRevocable: Quantities = new Quantities();
}

const NO_RARE_TOTALS = new RareTotals();
const consumed = new Quantities();

/** A role exists while the host knows its name. It is attached to the ordered tree only while it takes part. */
export class Role extends DrfClient {
  weight: f64 = 1;
  /** The parent of its frameworks: itself, an own entry while it also has sub-roles, or null while it has none. */
  own: DrfClient | null = null;
  quota: Quota | null = null;
  rare: RareTotals = NO_RARE_TOTALS;
  /** Whether the agent being visited has a reservation for this very role. */
  hasReservationHere: bool = false;
  /** The `nameBits` in which its guarantee lets anyone in its subtree claim something. */
  owedNames: u16 = 0;

  constructor(
    readonly id: i32,
    readonly parentRole: Role | null,
    name: SortKey,
  ) {
    super(name);
  }

  /** Whether the dump lists it for its own sake. */
  get isNotable(): bool {
    return this.parent !== null || this.weight !== 1 || this.quota !== null || !this.rare.reserved.isZero;
  }

  get ownEntry(): DrfClient | null {
    return this.own === this ? null : this.own;
  }

  rareToChange(): RareTotals {
    if (this.rare === NO_RARE_TOTALS) this.rare = new RareTotals();
    return this.rare;
  }

  findHeldPlain(plain: Quantities): Quantities {
    plain.copy(this.held);
    plain.subtract(this.rare.heldReserved);
    plain.subtract(this.rare.heldRevocable);
    return plain;
  }

  /** Scalars reserved to the subtree, held or not, and the plain resources that it holds. */
  findConsumed(): Quantities {
    if (this.rare === NO_RARE_TOTALS) return this.held;
    this.findHeldPlain(consumed).add(this.rare.reserved);
    return consumed;
  }

  /** Its own, or the closest above. The root always has one. */
  @inline
  nearestQuota(): Quota {
    let quota = this.quota;
    for (let role = changetype<Role>(this); quota === null; quota = role.quota)
      role = changetype<Role>(role.parentRole);
    return changetype<Quota>(quota);
  }

  /** Whether it may use what is reserved to that role: itself or an ancestor. */
  inheritsFrom(id: i32): bool {
    const above = this.parentRole;
    return this.id === id || (above !== null && above.inheritsFrom(id));
  }

  addFramework(framework: DrfClient): void {
    if (this.parent === null) {
      this.parentRole!.addSubRole(this);
      this.own = this;
    } else if (this.own === null) {
      this.own = new OwnEntry();
      this.attach(this.own!);
    }
    this.own!.attach(framework);
  }

  removeFramework(framework: DrfClient): void {
    const own = this.own!;
    own.detach(framework);
    if (own.children.first !== null) return;
    this.own = null;
    if (own === this) this.parentRole!.removeSubRole(this);
    else this.detach(own);
  }

  protected assess(): void {
    this.rank(this.weight);
    let mask = this.children.mask;
    const quota = this.quota;
    const owedNames = quota === null ? 0 : nameBits(quota.spare);
    this.owedNames = u16(owedNames);
    if (quota !== null) {
      const left = quota.left;
      const owed = ANYONE | (NAME_BITS & ~LANE_BITS) | left.presentLanes;
      const fit = (0xffff & ~(ANY_IN_TAIL - 1)) | lowestMinimums.reachedBy(left);
      mask = narrowed(withOwed(mask, owedNames), owed, fit);
    }
    this.mask = this.isChanged ? v128.or(mask, extraBits(0, 0, CHANGED)) : mask;
  }

  private addSubRole(child: Role): void {
    const above = this.parentRole;
    if (above !== null && this.parent === null) above.addSubRole(this);
    if (this.own === this) {
      // Until now, all that the role held and was granted was its own frameworks'.
      const own = new OwnEntry();
      own.held.copy(this.held);
      own.grants = this.grants;
      this.moveChildrenTo(own);
      this.attach(own);
      this.own = own;
    }
    this.attach(child);
  }

  private removeSubRole(child: Role): void {
    const above = this.parentRole;
    const own = this.own;
    this.detach(child);
    child.grants = 0;
    if (own !== null && !own.hasSiblings) {
      this.detach(own);
      own.moveChildrenTo(this);
      this.own = this;
      this.markStale();
    } else if (above !== null && this.children.first === null) {
      above.removeSubRole(this);
    }
  }
}

const displaced = new List<DrfClient>();

/**
 * For a new total, which changes every share but few places. One pass keeps those that are still in order, and puts the
 * others back. Nothing may be stale.
 */
export function rerankBelow(parent: DrfClient): void {
  const ranking = parent.children;
  const first = displaced.length;
  let last: DrfClient | null = null;
  for (let next = ranking.first; next !== null;) {
    const node = changetype<DrfClient>(next);
    next = node.next;
    const role = node instanceof Role ? changetype<Role>(node) : null;
    if (!node.held.isZero) {
      node.rank(role === null ? 1 : role.weight);
      // An only framework has no rank to change.
      if (node.children.size > 1 || (role !== null && role.own !== role)) rerankBelow(node);
    }
    if (last !== null && node.precedes(last)) displaced.push(node);
    else last = node;
  }
  for (let i = first; i < displaced.length; i++) ranking.remove(displaced.at(i));
  while (displaced.length > first) ranking.insert(displaced.pop());
}

export const rootRole = new Role(ROOT_ROLE, null, EMPTY_KEY);
rootRole.quota = new Quota(null);

export const roles = new Table<Role>();
roles.set(ROOT_ROLE, rootRole);

import { ROOT_ROLE } from "../../src/kernel/protocol";
import { EMPTY_KEY, SortKey } from "../collections/sort-key";
import { Table } from "../collections/table";
import { Ranking } from "../fairness/ranking";
import { Quantities } from "../resources/quantities";
import { readKey } from "../wire/codec";
import { input } from "../wire/words";
import {
  ALL_AGENTS,
  ANYONE,
  LANE_BITS,
  NAME_BITS,
  TAIL_SCRAPS,
  agentsOf,
  appetiteOf,
  extraBits,
  nameBits,
} from "./appetite";
import { Contender } from "./contender";
import { LowestFloors } from "./floor";
import { Quota } from "./quota";

export const lowestFloors = new LowestFloors();

/** A role's own frameworks, competing as one with its sub-roles. Its empty name puts it first among equals. */
export class OwnEntry extends Contender {
  constructor() {
    super(EMPTY_KEY);
    this.children = new Ranking();
  }

  protected assess(): void {
    this.rank(1);
    this.appetite = changetype<Ranking>(this.children).appetite;
  }
}

/** A role exists while the host knows its name. It is attached to the ordered tree only while it takes part. */
export class Role extends Contender {
  weight: f64 = 1;
  readonly own: OwnEntry = new OwnEntry();
  /** Scalars reserved to the subtree, held or not, and the plain resources that it holds. */
  readonly consumed: Quantities = new Quantities();
  /** Scalars reserved to the subtree. */
  readonly reserved: Quantities = new Quantities();
  /** Unreserved revocable scalars that the subtree holds. */
  readonly borrowed: Quantities = new Quantities();
  quota: Quota | null = null;
  /** Whether the agent being visited has a reservation for this very role. */
  hasReservationHere: bool = false;

  constructor(
    readonly id: i32,
    readonly parentRole: Role | null,
    name: SortKey,
  ) {
    super(name);
    this.children = new Ranking();
  }

  @inline
  get ranking(): Ranking {
    return changetype<Ranking>(this.children);
  }

  /** Whether the dump lists it for its own sake. */
  get isNotable(): bool {
    return this.parent !== null || this.weight !== 1 || this.quota !== null || !this.reserved.isZero;
  }

  /** Its own, or the closest above. The root always has one. */
  @inline
  nearestQuota(): Quota {
    let role = changetype<Role>(this);
    while (role.quota === null) role = changetype<Role>(role.parentRole);
    return changetype<Quota>(role.quota);
  }

  /** Whether it may use what is reserved to that role: itself or an ancestor. */
  inheritsFrom(id: i32): bool {
    const above = this.parentRole;
    return this.id === id || (above !== null && above.inheritsFrom(id));
  }

  addFramework(framework: Contender): void {
    if (this.own.parent === null) this.admit(this.own);
    this.own.attach(framework);
  }

  removeFramework(framework: Contender): void {
    this.own.detach(framework);
    if (this.own.children!.first === null) this.dismiss(this.own);
  }

  protected assess(): void {
    this.rank(this.weight);
    let appetite = this.ranking.appetite;
    const quota = this.quota;
    if (quota !== null) {
      const left = quota.left;
      const owed = ANYONE | (NAME_BITS & ~LANE_BITS) | left.presentLanes;
      const fit = (0xffff & ~(TAIL_SCRAPS - 1)) | lowestFloors.reachedBy(left);
      appetite = v128.or(appetite, extraBits(nameBits(quota.spare) * agentsOf(appetite), 0));
      appetite = v128.and(appetite, appetiteOf(owed * ALL_AGENTS, fit * ALL_AGENTS, u32.MAX_VALUE));
    }
    this.appetite = appetite;
  }

  private admit(child: Contender): void {
    const above = this.parentRole;
    const own = this.own;
    if (above !== null && this.parent === null) above.admit(this);
    // Until it had a sub-role, all of the role's grants were its own entry's.
    if (own.parent !== null && !own.hasSiblings) own.grants = this.grants;
    this.attach(child);
  }

  private dismiss(child: Contender): void {
    const above = this.parentRole;
    this.detach(child);
    child.grants = 0;
    if (above !== null && this.ranking.first === null) above.dismiss(this);
  }
}

export const rootRole = new Role(ROOT_ROLE, null, EMPTY_KEY);
rootRole.quota = new Quota(null);

export const roles = new Table<Role>();
roles.set(ROOT_ROLE, rootRole);

export function defineRole(): void {
  const id = input.int();
  roles.set(id, new Role(id, roles.get(input.int()), readKey()));
}

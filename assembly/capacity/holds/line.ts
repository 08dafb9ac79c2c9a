import { NONE } from "../../../src/engine/kernel/constants";
import { List } from "../../collections/list";
import { settings } from "../config/settings";
import { claimsIn } from "../ledger/plans";
import { Ask } from "../state/ask";
import { AskGroup } from "../state/ask-group";
import { Branch } from "../state/branch";
import { call } from "../state/call";
import { Partition } from "../state/partition";
import { Tenant } from "../state/tenant";
import { Unit } from "../state/unit";
import { User } from "../state/users";
import { Node } from "../tree/node";
import { MOST_HOLDS, couldHold, countHoldsWithSpots, entitledAt, tenantHasHold } from "./entitlement";
import { makeHold } from "./holding";

/** A unit that is to have a hold: of room, or of the limit that refused it. */
class Waiter {
  constructor(
    readonly unit: Unit,
    readonly needsRoom: bool,
    readonly place: i32,
  ) {}
}

/**
 * The units that one walk could not serve in their turn. They get holds only when a later one is about to overtake
 * them, so where asks are alike there are none.
 */
export class Line {
  /** What a tenant's marks of this walk are equal to. */
  serial: u32 = 0;
  /** It closes at the first unit that could hold and may not yet, since no later one may take its place. */
  isOpen: bool = true;
  private hasServed: bool = false;
  private entered: i32 = 0;
  private yielder: Ask | null = null;
  private readonly forRoom: Array<Waiter> = new Array<Waiter>(0);
  private readonly forLimits: Map<Tenant, Waiter> = new Map<Tenant, Waiter>();
  private readonly behind: List<Tenant> = new List<Tenant>();

  begin(isOpen: bool): void {
    this.serial++;
    this.isOpen = isOpen;
    this.hasServed = false;
    this.entered = 0;
  }

  end(): void {
    this.yielder = null;
    this.forRoom.length = 0;
    if (this.forLimits.size > 0) this.forLimits.clear();
    while (this.behind.length > 0) setBehind(this.behind.pop(), false);
  }

  /** Whether a unit that is served now is served in its turn. */
  @inline
  get isInTurn(): bool {
    return this.behind.length === 0;
  }

  /** Call when a limit has refused the group. The first that each limit refuses may keep that limit. */
  noteRefused(group: AskGroup, limit: Tenant): void {
    if (!this.mayEnter(group) || this.hasMet(group, limit) || !couldHold(group.unit)) return;
    limit.limitMetIn = this.serial;
    if (call.now >= entitledAt(group.unit))
      this.forLimits.set(limit, new Waiter(group.unit.copy(), false, this.entered++));
  }

  /** Call when the group lacks room. The first of a tenant that could hold is its head. */
  noteLacking(group: AskGroup): void {
    const unit = group.unit;
    if (!this.mayEnter(group) || !couldHold(unit)) return;
    group.tenant.headIn = this.serial;
    // Otherwise its relatives' small units would spend the turn that was its own.
    for (let tenant: Node | null = group.tenant; tenant !== null; tenant = tenant!.parent) {
      if (!changetype<Tenant>(tenant).isBehind) this.behind.push(setBehind(changetype<Tenant>(tenant), true));
    }
    if (tenantHasHold(unit)) return;
    const isEntitled = call.now >= entitledAt(unit);
    if (isEntitled && this.yields(group)) this.yielder = unit.lead;
    const count = countHoldsWithSpots(group.leaf.partition) + this.forRoom.length;
    this.isOpen = isEntitled && this.yielder === null && count < MOST_HOLDS;
    if (this.isOpen) this.forRoom.push(new Waiter(unit.copy(), true, this.entered++));
  }

  /** Call when a unit that its user's limit had refused is served after all. */
  @inline
  withdraw(lead: Ask, user: User): void {
    const forLimits = this.forLimits;
    if (forLimits.size > 0 && forLimits.has(user) && forLimits.get(user).unit.lead === lead) forLimits.delete(user);
  }

  /** Whether holds are due before a unit of that user starts. */
  isInTheWayOf(user: User): bool {
    if (this.forRoom.length > 0 || this.forLimits.size === 0) return this.forRoom.length > 0;
    for (let branch: Branch | null = user.leaf; branch !== null; branch = branch.above) {
      if (branch.limitMetIn === this.serial && this.forLimits.has(branch)) return true;
    }
    return this.forLimits.has(user);
  }

  /** Makes those holds. Returns whether it made any. */
  protectFrom(user: User): bool {
    const due = this.forRoom.splice(0);
    this.takeWaiterOf(user, due);
    for (let branch: Branch | null = user.leaf; branch !== null; branch = branch.above) this.takeWaiterOf(branch, due);
    return this.protect(due, user.leaf.partition);
  }

  protectAll(partition: Partition): bool {
    return this.protect(this.forRoom.concat(this.forLimits.values()), partition);
  }

  private protect(due: Array<Waiter>, partition: Partition): bool {
    due.sort((a: Waiter, b: Waiter): i32 => a.place - b.place);
    const before = partition.holds.length;
    let isBlocked = false;
    for (let i = 0; i < due.length; i++) {
      const waiter = due[i];
      if (tenantHasHold(waiter.unit) || (isBlocked && waiter.needsRoom) || makeHold(waiter.unit, waiter.needsRoom))
        continue;
      // It can hold once those before it have started, and no later one may take its place.
      isBlocked = countHoldsWithSpots(partition) + claimsIn(partition).length > 0;
    }
    if (isBlocked) this.isOpen = false;
    return partition.holds.length > before;
  }

  @inline
  noteServed(tenant: Tenant, partition: Partition): void {
    this.hasServed = true;
    tenant.servedIn = this.serial;
    if (this.yielder !== null) this.yielder!.yieldedAt = partition.endings;
  }

  private mayEnter(group: AskGroup): bool {
    return this.isOpen && group.tenant.headIn !== this.serial;
  }

  private hasMet(group: AskGroup, limit: Tenant): bool {
    for (let branch: Branch | null = group.leaf; branch !== null; branch = branch.above) {
      if (branch.limitMetIn === this.serial && !branch.hasRoom(branch.held, group.wanted)) return true;
    }
    return limit.limitMetIn === this.serial;
  }

  /**
   * Once, a unit whose turn came only as others took the room lets them fill it, and holds from the next ending on. To
   * hold at once would keep the rest idle for as long as what has just started runs.
   */
  private yields(group: AskGroup): bool {
    const lead = group.first;
    if (settings.backfill) return false;
    if (lead.yieldedAt !== NONE) return lead.yieldedAt === lead.partition.endings;
    return this.hasServed && group.tenant.servedIn !== this.serial && lead.waitingSince < call.now;
  }

  private takeWaiterOf(limit: Tenant, waiters: Array<Waiter>): void {
    if (this.forLimits.has(limit)) waiters.push(this.forLimits.get(limit));
    this.forLimits.delete(limit);
  }
}

function setBehind(tenant: Tenant, isBehind: bool): Tenant {
  tenant.isBehind = isBehind;
  tenant.markStale();
  return tenant;
}

import { Quantities } from "../resources/quantities";
import { Quota } from "./quota";
import { Role } from "./role";

const setAside = new Quantities();
const scratch = new Quantities();
const cap = new Quantities();

/** What the quotas on the path from a role to the root allow it, and owe it. */
export class Allowance {
  /** The most plain resources that the role may take. */
  readonly room: Quantities = Quantities.unlimited();
  readonly unmet: Quantities = new Quantities();

  find(role: Role): void {
    this.findRoom(role, null);
    this.findUnmet(role);
  }

  /** Each limit on the path counts, less what it must keep for the guarantees of roles off the path. */
  private findRoom(role: Role, upTo: Role | null): void {
    this.room.clearLimits();
    setAside.clear();
    let onPath: Quota | null = null;
    for (let quota = role.nearestQuota(); quota.above !== null; quota = changetype<Quota>(quota.above)) {
      setAside.add(quota.needBelow);
      if (onPath !== null) setAside.subtract(onPath.need);
      scratch.copy(quota.left);
      scratch.subtract(setAside);
      this.room.lowerTo(scratch);
      if (upTo !== null && quota === upTo.quota) break;
      onPath = quota;
    }
  }

  /** The nearest role whose limit leaves as little room in this name as `find` has found. */
  limiterOf(role: Role, name: i32): Role {
    const room = this.room.get(name);
    const partial = new Allowance();
    let limiter = role;
    for (; limiter.parentRole !== null; limiter = limiter.parentRole!) {
      if (limiter.quota === null) continue;
      partial.findRoom(role, limiter);
      if (partial.room.get(name) === room) break;
    }
    return limiter;
  }

  /** Limits beat guarantees. */
  private findUnmet(role: Role): void {
    this.unmet.clear();
    cap.clearLimits();
    for (let quota = role.nearestQuota(); quota.above !== null; quota = changetype<Quota>(quota.above)) {
      this.unmet.add(quota.spare);
      cap.lowerTo(quota.left);
    }
    this.unmet.lowerTo(cap);
  }
}

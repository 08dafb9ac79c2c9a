import { Quantities } from "../../resources/quantities";
import { Branch } from "../state/branch";
import { User } from "../state/users";
import { Request } from "./filter";

const sum = new Quantities();

/**
 * What the unit wants, and in those same names what the holds under the branch keep from it: all of them, or one
 * user's. The result is overwritten by the next call. The reason's `other` becomes one of those holders.
 */
export function besideHolds(request: Request, branch: Branch, user: User | null): Quantities {
  const wanted = request.unit.wanted;
  sum.copy(wanted);
  for (let i = branch.holds.length - 1; i >= 0; i--) {
    const holder = branch.holds[i].unit;
    if (!request.view.binds(branch.holds[i]) || (user !== null && holder.application.user.name !== user.name)) continue;
    request.reason.otherApplication = holder.application.slot;
    for (let j = 0; j < wanted.length; j++) {
      if (wanted.amountAt(j) > 0) sum.adjust(wanted.nameAt(j), holder.wanted.get(wanted.nameAt(j)));
    }
  }
  return sum;
}

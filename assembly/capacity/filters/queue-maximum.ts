import { NONE } from "../../../src/engine/kernel/constants";
import { Wait } from "../../generated/scheduler";
import { nameOver } from "../config/arithmetic";
import { Branch } from "../state/branch";
import { Request, UnitFilter } from "./filter";
import { besideHolds } from "./kept";

/** No queue passes its maximum, nor takes what a hold below it keeps of that. */
export class QueueMaximum extends UnitFilter {
  check(request: Request): Wait {
    const view = request.view;
    const wanted = request.unit.wanted;
    const reason = request.reason;
    let keeper: Branch | null = null;
    for (let branch: Branch | null = request.leaf; branch !== null; branch = branch.above) {
      if (!branch.hasCeiling) continue;
      const used = view.usedBy(branch);
      const name = nameOver(used, wanted, branch.ceiling);
      if (name !== NONE) {
        reason.limit = reason.branch = branch;
        reason.setAmounts(name, branch.ceiling, used, wanted);
        return view.isEventual ? Wait.OverQueueMaximum : Wait.QueueAtMaximum;
      }
      if (keeper === null && branch.holds.length > 0 && !branch.hasRoom(used, besideHolds(request, branch, null)))
        keeper = branch;
    }
    reason.limit = keeper;
    return keeper === null ? Wait.None : Wait.KeptForEarlier;
  }
}

import { Wait } from "../../generated/scheduler";
import { Request, UnitFilter } from "./filter";

/** A queue keeps to its `accessiblePartitions`, except where it borrows. */
export class PartitionAccess extends UnitFilter {
  check(request: Request): Wait {
    if (request.leaf.isAccessible || request.isBorrowing) return Wait.None;
    request.reason.partition = request.partition.id;
    return Wait.PartitionClosed;
  }
}

import { Wait } from "../../generated/scheduler";
import { Request, UnitFilter } from "./filter";
import { AfterPreemption } from "./views";

/** Work may claim room while its master's claim waits, so that both come within one grace period, but not start. */
export class MasterFirst extends UnitFilter {
  check(request: Request): Wait {
    const mayWait = request.view.isEventual || request.view instanceof AfterPreemption;
    return mayWait || !request.unit.followsMaster ? Wait.None : Wait.MasterFirst;
  }
}

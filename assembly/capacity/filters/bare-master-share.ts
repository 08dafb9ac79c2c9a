import { NONE } from "../../../src/kernel/protocol";
import { Wait } from "../../../src/kernel/queue-protocol";
import { Quantities } from "../../resources/quantities";
import { nameOver, setScale } from "../config/arithmetic";
import { policy } from "../state/policy";
import { Request, UnitFilter } from "./filter";

const half = Quantities.unlimited();

/** Masters that have asked for nothing else may together hold half of a partition, so that their work has the rest. */
export class BareMasterShare extends UnitFilter {
  check(request: Request): Wait {
    const unit = request.unit;
    const application = unit.application;
    if (!unit.hasMaster || application.asks.length > 1 || request.view.isEventual || policy.isHeartbeat)
      return Wait.None;
    const held = request.partition.bareMasters;
    if (application.queue.rules.masterPercent < Infinity || held.isZero) return Wait.None;
    setScale(half, request.partition.total, 0.5);
    const name = nameOver(held, unit.wanted, half);
    if (name === NONE) return Wait.None;
    request.reason.setAmounts(name, half, held, unit.wanted);
    return Wait.BareMasterLimit;
  }
}

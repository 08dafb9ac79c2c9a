import { MAX_CONTAINERS, MAX_PLACED } from "../../../src/engine/kernel/constants";
import { Wait } from "../../generated/scheduler";
import { containers } from "../state/container-table";
import { Request, UnitFilter } from "./filter";

/** The kernel's memory must not run out, however small the containers. */
export class ContainerLimit extends UnitFilter {
  check(request: Request): Wait {
    const size = request.unit.size;
    const others = request.view.isEventual ? 0 : containers.size;
    if (size <= MAX_PLACED && others + size <= MAX_CONTAINERS) return Wait.None;
    request.reason.bound = size > MAX_PLACED ? MAX_PLACED : MAX_CONTAINERS;
    request.reason.wanted = size;
    return size > MAX_PLACED ? Wait.GangTooLarge : Wait.ContainerLimit;
  }
}

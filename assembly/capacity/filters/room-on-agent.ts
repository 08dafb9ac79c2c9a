import { Wait } from "../../generated/scheduler";
import { Hold, inOrderOfPlans } from "../state/plan";
import { QueueAgent, emptied } from "../state/queue-agent";
import { AgentFilter, Request } from "./filter";

/** The container fits, beside what is reserved, claimed and held there. */
export class RoomOnAgent extends AgentFilter {
  constructor() {
    super();
    this.isAboutRoom = true;
  }

  check(request: Request, agent: QueueAgent): Wait {
    if (!request.roomOn(agent).fits(request.ask.shape))
      return request.isExplaining ? diagnose(request, agent) : Wait.NotEnoughFree;
    const reservation = agent.reservation;
    return reservation === null || reservation.ask === request.ask || request.view.isEventual
      ? Wait.None
      : Wait.Reserved;
  }
}

function diagnose(request: Request, agent: QueueAgent): Wait {
  const shape = request.ask.shape;
  const plans = agent.plans;
  if (!emptied(agent).fits(shape)) return request.view.isEventual ? Wait.TooLargeForAgents : Wait.AgentTooSmall;
  if (plans === null || !agent.space.fits(shape)) return Wait.NotEnoughFree;
  for (let i = 0; agent.future.fits(shape) && i < plans.held.length; i++) {
    const hold = changetype<Hold>(plans.held[i].plan);
    request.reason.otherApplication = hold.unit.application.slot;
    if (request.view.binds(hold)) return Wait.Held;
  }
  if (plans.claimed.length === 0) return Wait.NotEnoughFree;
  request.reason.otherApplication = plans.claimed.toArray().sort(inOrderOfPlans)[0].ask.application.slot;
  return Wait.Promised;
}

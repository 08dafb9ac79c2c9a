import { Locality, Wait } from "../../generated/scheduler";
import { QueueAgent, emptied } from "../state/queue-agent";
import { AgentFilter, Request } from "./filter";

/** The agent meets the ask's constraints, is active, and is one that the ask insists on, if it does. */
export class Eligibility extends AgentFilter {
  check(request: Request, agent: QueueAgent): Wait {
    const ask = request.ask;
    if (!agent.attributes.satisfy(ask.shape.constraints)) return Wait.Constraints;
    // To activate an agent that is too small would not help, so the filter of room names that.
    if (!agent.active) return request.isExplaining && !emptied(agent).fits(ask.shape) ? Wait.None : Wait.AgentInactive;
    return !ask.relaxesLocality && ask.localityOf(agent) === Locality.OffSwitch ? Wait.NotPreferred : Wait.None;
  }
}

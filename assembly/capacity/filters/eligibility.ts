import { AskFlag, Locality, Wait } from "../../../src/kernel/queue-protocol";
import { QueueAgent } from "../state/queue-agent";
import { AgentFilter, Request } from "./filter";

/** The agent meets the ask's constraints, is active, and is one that the ask insists on, if it does. */
export class Eligibility extends AgentFilter {
  check(request: Request, agent: QueueAgent): Wait {
    const ask = request.ask;
    if (!agent.attributes.satisfy(ask.shape.constraints)) return Wait.Constraints;
    if (!agent.active) return Wait.AgentInactive;
    return ask.is(AskFlag.Strict) && ask.localityOf(agent) === Locality.OffSwitch ? Wait.NotPreferred : Wait.None;
  }
}

import { List } from "../../collections/list";
import { QueueAgent } from "./queue-agent";
import { Space } from "./space";

/** Agents as they would be once some containers have ended. One plan exists at a time. */
class Futures {
  /** The agents that the plan has a future for, in the order it came to them. */
  readonly agents: List<QueueAgent> = new List<QueueAgent>();
  private plan: f64 = 0;

  begin(): void {
    this.plan++;
    this.agents.truncate(0);
  }

  @inline
  has(agent: QueueAgent): bool {
    return agent.futureIn === this.plan;
  }

  /** It starts as the agent now is. */
  of(agent: QueueAgent): Space {
    if (this.has(agent)) return agent.future!;
    if (agent.future === null) agent.future = new Space();
    agent.futureIn = this.plan;
    agent.heldSlots = 0;
    this.agents.push(agent);
    return agent.future!.copy(agent.space);
  }

  /** Its future, without giving it one. */
  peek(agent: QueueAgent): Space {
    return this.has(agent) ? agent.future! : agent.space;
  }
}

export const futures = new Futures();

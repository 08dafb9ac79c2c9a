import { QueueAgent } from "../agents/queue-agent";
import { Shape } from "../work/shape";

/** A further test of the agents that a search finds room on. */
export abstract class Gate {
  abstract admits(agent: QueueAgent, shape: Shape): bool;
}

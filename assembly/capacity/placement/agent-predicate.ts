import { QueueAgent } from "../state/queue-agent";

/** Decides on the agents that a search finds, which only may have room. */
export abstract class AgentPredicate {
  /** Whether it admits only agents that have room beside every plan, which lets the search skip more. */
  wantsSpare: bool = true;

  abstract admits(agent: QueueAgent): bool;
}

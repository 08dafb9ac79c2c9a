import { compareText } from "../checks.js";
import type { Reason } from "./types.js";

/** "1 agent is" or "312 agents are". */
export function agentsThat({ agents }: { agents: number }, one: string, many: string): string {
  return agents === 1 ? `1 agent ${one}` : `${agents} agents ${many}`;
}

export function mostAgentsFirst(a: Reason, b: Reason): number {
  return b.agents - a.agents || compareText(a.message, b.message);
}

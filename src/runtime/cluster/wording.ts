// The scheduler's messages, in the words of a cluster.
import type { Reason } from "../../engine/common/types.js";
import { FairlotError } from "../../engine/errors.js";
import type { WaitReasonCode } from "../../engine/scheduler/types.js";
import type { AgentCounts } from "./agent-table.js";

/** A job is an application with one ask, and its tasks are containers. */
const TERMS = [
  ['other asks than ask "default"', "other jobs"],
  ['ask "default"', "the job"],
  [' for application "', ' for job "'],
  [" active applications", " active jobs"],
  ["a container must ", "a task must "],
] as const;

const INACTIVE = ["draining", "drained", "away"] as const;

export function inJobTerms(message: string): string {
  return TERMS.reduce((text, [theirs, ours]) => text.replaceAll(theirs, ours), message);
}

/** The action's result, or its refusal in those terms. */
export function reworded<T>(action: () => T): T {
  try {
    return action();
  } catch (cause) {
    throw cause instanceof FairlotError ? new FairlotError(cause.code, inJobTerms(cause.message), { cause }) : cause;
  }
}

/** The scheduler knows only that an agent is inactive, and counts only those that would suit the job. */
export function withAgentStates(
  reason: Reason<WaitReasonCode>,
  countByState: () => AgentCounts,
): Reason<WaitReasonCode> {
  if (reason.code !== "AGENT_INACTIVE") return reason;
  const counts = countByState();
  const states = INACTIVE.filter((state) => counts[state] > 0);
  const isAll = states.reduce((sum, state) => sum + counts[state], 0) === reason.agents;
  const message = isAll
    ? listOf(
        states.map((state) => `${agentsAre(counts[state])} ${state}`),
        "conjunction",
      )
    : `${agentsAre(reason.agents)} ${listOf(states.length > 0 ? states : INACTIVE, "disjunction")}`;
  return { ...reason, message };
}

function agentsAre(count: number): string {
  return count === 1 ? "1 agent is" : `${count} agents are`;
}

function listOf(parts: readonly string[], type: Intl.ListFormatType): string {
  return new Intl.ListFormat("en", { type }).format(parts);
}

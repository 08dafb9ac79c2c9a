// Why a job waits, from the reasons of its application.
import type { ForecastReason } from "../../engine/scheduler/forecast-types.js";
import type { AgentCounts } from "./agent-table.js";
import { describeWait } from "./dependencies.js";
import type { Dependency } from "./records.js";
import type { JobReason } from "./types.js";

const INACTIVE = ["draining", "drained", "away"] as const;

export const HELD: JobReason = { code: "JOB_HELD", message: "it is held until it is released", agents: 0 };
export const NOTHING_WAITS: JobReason = { code: "NOTHING_WANTED", message: "no task of it waits", agents: 0 };

export function waitingFor(dependency: Dependency): JobReason {
  return { code: "WAITING_FOR_JOB", message: describeWait(dependency), agents: 0, otherJobId: dependency.id };
}

export function toJobReason({ otherApplicationId, ...reason }: ForecastReason): JobReason {
  delete reason.askId;
  return otherApplicationId === undefined ? reason : { ...reason, otherJobId: otherApplicationId };
}

/** The scheduler knows only that an agent is inactive, and counts only those that would suit the job. */
export function withAgentStates(reason: JobReason, countByState: () => AgentCounts): JobReason {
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

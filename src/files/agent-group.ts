import type { AgentSpec, Resources } from "../index.js";
import type { Place } from "./input-error.js";

export const MAX_AGENTS = 1_000_000;

/** Identical agents, as one entry or row of a file describes them. */
export interface AgentGroup {
  id: string;
  /** Absent for a single agent that keeps `id` as it is. */
  count: number | undefined;
  resources: Resources;
  attributes: AgentSpec["attributes"];
  placeOf(field: "id" | "count" | "resources" | "attributes"): Place;
}

export function groupSize({ count }: AgentGroup): number {
  return count ?? 1;
}

export function* agentIds({ id, count }: AgentGroup): Generator<string, void> {
  if (count === undefined) yield id;
  else for (let index = 0; index < count; index++) yield `${id}-${index}`;
}

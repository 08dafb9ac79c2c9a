// Delay scheduling: an ask lets some agents pass, in the hope of one that it prefers.
import { NONE } from "../../../src/engine/kernel/constants";
import { Locality } from "../../generated/scheduler";
import { settings } from "../config/settings";
import { Ask } from "../state/ask";
import { queueAgents } from "../state/queue-agent";

/** Whether the ask has waited enough to take an agent of that locality. The present opportunity is already counted. */
export function hasWaitedFor(ask: Ask, locality: Locality): bool {
  const preference = ask.preference;
  if (preference === null || locality === Locality.Node) return true;
  const agents = f64(queueAgents.size);
  const nodeDelay = settings.heartbeat.nodeLocalityDelay;
  if (locality === Locality.Rack) return ask.opportunities > min(agents, nodeDelay);
  const places = preference.agents.entries + preference.racks.entries;
  if (places === 0) return true;
  const rackDelay = settings.heartbeat.rackLocalityDelay;
  return (
    ask.opportunities >
    min(agents, rackDelay === NONE ? (ask.count * min(agents, places)) / agents : nodeDelay + rackDelay)
  );
}

export function notePlacement(ask: Ask, locality: Locality): void {
  if (locality === Locality.Node || (locality === Locality.Rack && settings.heartbeat.rackLocalityReset))
    ask.opportunities = 0;
}

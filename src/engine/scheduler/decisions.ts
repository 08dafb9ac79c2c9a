import { checkBoolean } from "../checks.js";
import { checkAgentId } from "../common/agents.js";
import { objectOf } from "../fields.js";
import * as wire from "../generated/scheduler.js";
import type { Outcome } from "../kernel/channel.js";
import { toActivityTrees } from "./activities.js";
import type { SchedulerLink } from "./link.js";
import type { Container, Decisions, SchedulerSync } from "./types.js";

const checkHeartbeatOptions = objectOf({ activities: checkBoolean });

function toDecisions(link: SchedulerLink, now: number, placed: Container[], result: wire.ScheduleResult): Decisions {
  const { marked, unmarked, preempted, nextAt } = result;
  const decisions: Decisions = { placed, marked, unmarked, preempted };
  if (nextAt !== Infinity) decisions.nextAt = link.clock.toUserTime(Math.max(nextAt, now));
  return decisions;
}

export function schedule(link: SchedulerLink): Outcome<Decisions> {
  const now = link.clock.now();
  return wire.schedule(link, { now }, (result, placed) => toDecisions(link, now, placed, result));
}

export function heartbeat(
  link: SchedulerLink,
  id: unknown,
  options: unknown,
): Outcome<ReturnType<SchedulerSync["heartbeat"]>> {
  const agentId = checkAgentId(id);
  const records = options !== undefined && checkHeartbeatOptions("the options", options).activities === true;
  const now = link.clock.now();
  return wire.heartbeat(link, { now, agentId, records }, (result, placed) => {
    const decisions = toDecisions(link, now, placed, result);
    return records ? { ...decisions, activities: toActivityTrees(result.activities) } : decisions;
  });
}

import { checkBoolean, checkId } from "../checks.js";
import { expectOk } from "../common/status.js";
import { objectOf } from "../fields.js";
import type { Outcome } from "../kernel/channel.js";
import { NONE } from "../kernel/protocol.js";
import { QueueOp } from "../kernel/queue-protocol.js";
import type { Results } from "../kernel/results.js";
import { readActivities } from "./activities.js";
import { readContainer, readContainers, readVictims } from "./containers.js";
import type { SchedulerLink } from "./link.js";
import type { Decisions, SchedulerSync } from "./types.js";

const checkHeartbeatOptions = objectOf({ activities: checkBoolean });

function noDecisions(): Decisions {
  return { placed: [], marked: [], unmarked: [], preempted: [] };
}

/** For each part of an outcome, it adds to the same decisions. */
function readDecisions(link: SchedulerLink, results: Results, now: number, decisions = noDecisions()): Decisions {
  for (let id = results.next(); id !== NONE; id = results.next())
    decisions.placed.push(readContainer(link, results, id));
  if (results.isAllRead) return decisions;
  decisions.marked = readVictims(results, link);
  decisions.unmarked = readContainers(results, link);
  decisions.preempted = readVictims(results, link);
  const nextAt = results.next();
  if (nextAt !== Infinity) decisions.nextAt = link.clock.toUserTime(Math.max(nextAt, now));
  return decisions;
}

export function schedule(link: SchedulerLink): Outcome<Decisions> {
  const now = link.clock.now();
  const decisions = noDecisions();
  link.channel.flush();
  link.beginQueueOp(QueueOp.Schedule).push(now).end();
  return link.channel.call((results) => readDecisions(link, results, now, decisions));
}

export function heartbeat(
  link: SchedulerLink,
  id: unknown,
  options: unknown,
): Outcome<ReturnType<SchedulerSync["heartbeat"]>> {
  const agentId = checkId("an agent's id", id);
  const records = options !== undefined && checkHeartbeatOptions("the options", options).activities === true;
  const now = link.clock.now();
  link.beginQueueOp(QueueOp.Heartbeat).push(now).push(link.agents.find(agentId)).flag(records).end();
  return link.channel.call((results) => {
    expectOk(link, results, { agentId });
    const decisions = readDecisions(link, results, now);
    return records ? { ...decisions, activities: readActivities(link, results) } : decisions;
  });
}

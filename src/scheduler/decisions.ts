import { checkBoolean, checkFields, checkId } from "../checks.js";
import { expectOk } from "../engine/status.js";
import type { Outcome } from "../kernel/channel.js";
import { QueueOp } from "../kernel/queue-protocol.js";
import type { Results } from "../kernel/results.js";
import { readActivities } from "./activities.js";
import { readContainers } from "./containers.js";
import type { SchedulerLink } from "./link.js";
import type { Decisions, SchedulerSync } from "./types.js";

const HEARTBEAT_FIELDS = ["activities"] as const;

function readDecisions(link: SchedulerLink, results: Results, now: number): Decisions {
  const decisions: Decisions = {
    placed: readContainers(results, link),
    marked: readContainers(results, link),
    preempted: readContainers(results, link),
  };
  const nextAt = results.next();
  if (nextAt !== Infinity) decisions.nextAt = link.clock.toUserTime(Math.max(nextAt, now));
  return decisions;
}

export function schedule(link: SchedulerLink): Outcome<Decisions> {
  const now = link.clock.now();
  link.beginQueueOp(QueueOp.Schedule).push(now).end();
  return link.channel.call((results) => readDecisions(link, results, now));
}

export function heartbeat(
  link: SchedulerLink,
  id: unknown,
  options: unknown,
): Outcome<ReturnType<SchedulerSync["heartbeat"]>> {
  const agentId = checkId("an agent's id", id);
  const { activities = false } = options === undefined ? {} : checkFields("the options", options, HEARTBEAT_FIELDS);
  const records = checkBoolean("activities", activities);
  const now = link.clock.now();
  link.beginQueueOp(QueueOp.Heartbeat).push(now).push(link.agents.find(agentId)).flag(records).end();
  return link.channel.call((results) => {
    expectOk(link, results, { agentId });
    const decisions = readDecisions(link, results, now);
    return records ? { ...decisions, activities: readActivities(link, results) } : decisions;
  });
}

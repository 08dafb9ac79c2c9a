import { checkBoolean, checkId, show } from "../checks.js";
import { type Subject, expectOk } from "../common/status.js";
import type { Losses } from "../common/types.js";
import { objectOf, selfNamed } from "../fields.js";
import type { Outcome } from "../kernel/channel.js";
import { QueueOp } from "../kernel/queue-protocol.js";
import type { Results } from "../kernel/results.js";
import { resourcesWith } from "../resources/resources.js";
import { type Terms, checkAsks, writeTerms } from "./asks.js";
import type { SchedulerLink } from "./link.js";
import { checkPriority } from "./queue-checks.js";
import type { ApplicationState } from "./types.js";

const checkApplication = objectOf({
  id: { check: selfNamed(checkApplicationId), required: true },
  queue: checkId,
  user: checkId,
  priority: checkPriority,
  asks: selfNamed(checkAsks),
});
const checkAskOptions = objectOf({ add: checkBoolean });

export function checkApplicationId(id: unknown): string {
  return checkId("an application's id", id);
}

function endWithAsks(link: SchedulerLink, asks: Terms[]): void {
  link.channel.commands.push(asks.length);
  for (const terms of asks) writeTerms(link, terms);
  link.channel.commands.end();
}

function readAccepted(link: SchedulerLink, results: Results, subject: Subject, undo?: () => unknown): void {
  expectOk(link, results, subject, undo);
  if (!results.flag()) return;
  link.warnOnce({
    code: "CPUS_NOT_COUNTED",
    message:
      `application ${show(subject.applicationId)} asks for several cores, but the memory calculator does not count cpus, ` +
      `so agents can be oversubscribed; use calculator: "dominant" (in Hadoop, DominantResourceCalculator)`,
  });
}

export function submit(link: SchedulerLink, spec: unknown): Outcome<void> {
  const {
    id: applicationId,
    queue = "",
    user = "default",
    priority = NaN,
    asks = [],
  } = checkApplication("an application", spec);
  const now = link.clock.now();
  const slot = link.applications.claim(applicationId);
  link.beginQueueOp(QueueOp.Submit).push(now).push(slot).push(link.item(queue)).push(link.item(user)).push(priority);
  endWithAsks(link, asks);
  return link.channel.call((results) => {
    readAccepted(link, results, { applicationId, queue, user }, () => link.applications.unclaim(slot));
  });
}

export function ask(link: SchedulerLink, id: unknown, list: unknown, options: unknown): Outcome<void> {
  const applicationId = checkApplicationId(id);
  const isAdded = options !== undefined && checkAskOptions("the options", options).add === true;
  const asks = checkAsks(list, isAdded);
  const now = link.clock.now();
  link.beginQueueOp(QueueOp.Ask).push(now).push(link.applications.find(applicationId)).flag(isAdded);
  endWithAsks(link, asks);
  return link.channel.call((results) => readAccepted(link, results, { applicationId }));
}

export function finish(link: SchedulerLink, id: unknown): Outcome<Losses<number>> {
  const applicationId = checkApplicationId(id);
  const slot = link.applications.find(applicationId);
  const now = link.clock.now();
  link.beginQueueOp(QueueOp.Finish).push(now).push(slot).end();
  return link.channel.call((results) => {
    expectOk(link, results, { applicationId });
    link.applications.unclaim(slot);
    return link.readLosses(results);
  });
}

export function application(link: SchedulerLink, id: unknown): Outcome<ApplicationState> {
  const applicationId = checkApplicationId(id);
  link.beginQueueOp(QueueOp.ReadApplication).push(link.applications.find(applicationId)).end();
  return link.channel.call((results) => {
    expectOk(link, results, { applicationId });
    return {
      state: results.flag() ? "active" : "pending",
      queue: link.readItem(results),
      user: link.readItem(results),
      priority: results.next(),
      used: link.readResources(results),
      reserved: link.readResources(results),
      headroom: resourcesWith(link.readQuantities(results)),
      asks: results.list(() => ({
        id: link.readItem(results),
        pending: results.next(),
        opportunities: results.next(),
      })),
    };
  });
}

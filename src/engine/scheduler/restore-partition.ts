// Rebuilds a partition's usage, holds and claims. The kernel checks that they agree with the asks and the containers.
import { checkChoice, checkFinite, checkId, checkList, checkWord } from "../checks.js";
import { type Row, checkCount, checkTime, rowsOf } from "../common/restorer.js";
import type { Subject } from "../common/status.js";
import { QueueOp } from "../kernel/queue-protocol.js";
import { checkApplicationId } from "./applications.js";
import { LOCALITIES, checkIndexList } from "./containers.js";
import type { SchedulerLink } from "./link.js";

/** The words that name an application and one of its asks. */
export function checkAskName(link: SchedulerLink, row: Row): number[] {
  return [link.applications.find(checkApplicationId(row.applicationId)), link.item(checkId("an askId", row.askId))];
}

/** The words of a list whose items each have several. */
function listOf(items: number[][]): number[] {
  return [items.length, ...items.flat()];
}

function checkTurn(row: Row): number[] {
  return [
    checkFinite("usage", row.usage),
    checkTime("unservedMs", row.unservedMs),
    checkFinite("longRunMs", row.longRunMs),
  ];
}

function checkUsage(link: SchedulerLink, row: Row): number[] {
  const users = rowsOf(row, "users").map((user) => [link.item(checkId("a user", user.user)), ...checkTurn(user)]);
  return [
    link.item(checkId("a queue", row.queue)),
    ...checkTurn(row),
    checkFinite("served", row.served),
    checkFinite("heldMs", row.heldMs),
    checkTime("endedAt", row.endedAt, -Infinity),
    ...listOf(users),
  ];
}

function checkPlan(link: SchedulerLink, row: Row): number[] {
  const spots = rowsOf(row, "spots").map((spot) => [
    link.item(checkId("an askId", spot.askId)),
    link.agents.find(checkId("an agentId", spot.agentId)),
    LOCALITIES.indexOf(checkChoice("locality", spot.locality, LOCALITIES)),
    ...listOf(checkIndexList(spot.gpuIndices).map((index) => [index])),
  ]);
  return [...checkAskName(link, row), ...listOf(spots)];
}

/** `end` ends a command, and expects it to succeed. */
export function restorePartition(link: SchedulerLink, row: Row, end: (subject: Subject) => void): void {
  const send = (op: QueueOp, words: number[]): void => {
    const writer = link.beginQueueOp(op);
    for (const word of words) writer.push(word);
    end({});
  };
  send(QueueOp.RestoreUsage, [
    link.partition(checkWord("a partition", row.partition)),
    checkTime("endlessBefore", row.endlessBefore, -Infinity),
    ...listOf(checkList("runTimes", row.runTimes, (ms) => [checkFinite("a run time", ms)])),
    ...listOf(rowsOf(row, "queues").map((queue) => checkUsage(link, queue))),
  ]);
  for (const hold of rowsOf(row, "holds")) {
    send(QueueOp.RestoreHold, [...checkPlan(link, hold), checkTime("startsAt", hold.startsAt, -Infinity)]);
  }
  for (const claim of rowsOf(row, "claims")) {
    const victims = checkList("victims", claim.victims, (id) => [checkCount("a victim's id", id)]);
    send(QueueOp.RestoreClaim, [...checkPlan(link, claim), ...listOf(victims)]);
  }
}

// The scheduler's own rejections, in words.
import { shorten, show } from "../checks.js";
import { type Descriptions, type Subject, describeDuplicateAgent } from "../common/status.js";
import { Status } from "../kernel/protocol.js";
import { MAX_CONTAINERS, MAX_PLACED } from "../kernel/queue-protocol.js";
import { UNIT } from "../resources/amount.js";
import type { SchedulerLink } from "./link.js";

function describeDuplicate({ containerId, applicationId, agentId = "" }: Subject): string {
  if (containerId !== undefined) return `container ${containerId} already exists; leave the id out to get a new one`;
  if (applicationId === undefined) return describeDuplicateAgent(agentId);
  return `application ${show(applicationId)} already exists; use ask to change it, or finish it first`;
}

export const DESCRIPTIONS: Descriptions<SchedulerLink> = {
  [Status.DuplicateId]: (_link, _results, subject) => ["DUPLICATE_ID", describeDuplicate(subject)],
  [Status.UnknownApplication]: (_link, _results, { applicationId }) => [
    "UNKNOWN_APPLICATION",
    `there is no application ${show(applicationId)}; it has finished, or was never submitted`,
  ],
  [Status.UnknownAsk]: (link, results, { applicationId }) => [
    "INVALID_RESOURCES",
    `application ${show(applicationId)} has no ask ${show(link.readItem(results))} to add to; give its resources`,
  ],
  [Status.UnknownQueue]: (link, results, { queue }) => {
    const leaves = shorten(results.list(() => show(link.readItem(results))).join(", "));
    const flaw =
      queue === "" ? "no queue was named, and none is called default" : `${show(queue)} does not name one queue`;
    return ["UNKNOWN_QUEUE", `${flaw}; choose from ${leaves}`];
  },
  [Status.NotALeaf]: (link, results) => [
    "INVALID_QUEUE",
    `queue ${show(link.readItem(results))} has sub-queues; submit to one of those`,
  ],
  [Status.QueueStopped]: (link, results) => [
    "QUEUE_STOPPED",
    `queue ${show(link.readItem(results))} is stopped, and takes no new applications`,
  ],
  [Status.QueueBusy]: (link, results) => [
    "QUEUE_BUSY",
    `queue ${show(link.readItem(results))} must stay a leaf while it has applications (${results.next()} now); stop it, and let them finish`,
  ],
  [Status.TooManyApplications]: (link, results, { user }) => {
    const [queue, limit] = [show(link.readItem(results)), results.next()];
    const who = results.flag() ? `user ${show(user)} in queue ${queue}` : `queue ${queue}`;
    return ["LIMIT_EXCEEDED", `${who} is at its limit of ${limit} applications; finish some, or raise maxApplications`];
  },
  [Status.AskTooLarge]: (link, results) => {
    const [ask, queue, name] = [show(link.readItem(results)), show(link.readItem(results)), link.readName(results)];
    const [wanted, most] = [results.next() / UNIT, results.next() / UNIT];
    return [
      "INVALID_RESOURCES",
      `ask ${ask} wants ${name}:${wanted}, and the maximum allocation in queue ${queue} is ${name}:${most}; ask for less`,
    ];
  },
  [Status.PartitionClosed]: (link, results) => {
    const [ask, queue, partition] = [link.readItem(results), link.readItem(results), link.readPartition(results)];
    return [
      "INVALID_QUEUE",
      `ask ${show(ask)} wants partition ${show(partition)}, which is not among the accessiblePartitions of queue ${show(queue)}`,
    ];
  },
  [Status.GangTooLarge]: (link, results) => [
    "LIMIT_EXCEEDED",
    `ask ${show(link.readItem(results))} is a gang of ${results.next()}, and a gang can have ${MAX_PLACED} containers at most`,
  ],
  [Status.TooManyContainers]: () => [
    "LIMIT_EXCEEDED",
    `a scheduler can have ${MAX_CONTAINERS} containers at most; release some first`,
  ],
  [Status.BadPlan]: () => [
    "INVALID_ARGUMENT",
    "a reservation, a hold, a claim or a queue's usage does not agree with the rest",
  ],
  [Status.GpuTaken]: (_link, results, { agentId }) => [
    "INSUFFICIENT_RESOURCES",
    `GPU ${results.next()} of agent ${show(agentId)} is taken, or is not there; release what holds it, or leave gpuIndices out`,
  ],
};

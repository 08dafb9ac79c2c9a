// The allocator's own rejections, in words.
import { show } from "../checks.js";
import { type Descriptions, type Subject, describeDuplicateAgent } from "../common/status.js";
import { Status } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import { UNIT } from "../resources/amount.js";
import { bundleOf } from "../resources/resources.js";
import { describeBundle } from "../resources/text-form.js";
import type { AllocatorLink } from "./link.js";

function describeDuplicate({ taskId, agentId, frameworkId }: Subject): string {
  if (taskId !== undefined) return `task ${show(taskId)} is already running; release it first, or use another id`;
  if (agentId !== undefined) return describeDuplicateAgent(agentId);
  return `framework ${show(frameworkId)} already exists; use updateFramework to change it`;
}

function readBreach(link: AllocatorLink, results: Results): [role: string, amount: string, bound: string] {
  const role = link.readRole(results);
  const name = link.readName(results);
  return [role, `${name}:${results.next() / UNIT}`, `${name}:${results.next() / UNIT}`];
}

export const DESCRIPTIONS: Descriptions<AllocatorLink> = {
  [Status.UnknownFramework]: (_link, _results, { frameworkId }) => [
    "UNKNOWN_FRAMEWORK",
    `there is no framework ${show(frameworkId)}; add it with addFramework`,
  ],
  [Status.DuplicateId]: (_link, _results, subject) => ["DUPLICATE_ID", describeDuplicate(subject)],
  [Status.NotSubscribed]: (link, results, { frameworkId }) => [
    "INVALID_ROLE",
    `framework ${show(frameworkId)} is not subscribed to role ${link.readRole(results)}; name only its roles`,
  ],
  [Status.TotalTooSmall]: (link, results, { agentId }) => [
    "INSUFFICIENT_RESOURCES",
    `the new resources of agent ${show(agentId)} cannot hold ${describeBundle(bundleOf(link.readResources(results)))}; ` +
      "unreserve or destroy that first",
  ],
  [Status.PromisedOverLimit]: (link, results) => {
    const [role, promised, limit] = readBreach(link, results);
    return ["INVALID_QUOTA", `role ${role} would be guaranteed ${promised}, over its limit of ${limit}; change either`];
  },
  [Status.SubRolesOverGuarantee]: (link, results) => {
    const [role, sum, guarantee] = readBreach(link, results);
    const message = `the sub-roles of ${role} would be guaranteed ${sum}, more than its own ${guarantee}; change either`;
    return ["INVALID_QUOTA", message];
  },
  [Status.MixedOffers]: () => [
    "INVALID_ARGUMENT",
    "these offers are not all of one framework, role and agent; accept them in separate calls",
  ],
  [Status.StaleOffer]: (_link, results) => [
    "STALE_OFFER",
    `offer ${results.next()} was already answered or taken back; wait for a new one`,
  ],
  [Status.WrongRole]: (link, results) => [
    "INVALID_ROLE",
    `a reservation must be to the role of the offer, which is ${link.readRole(results)}`,
  ],
  [Status.DuplicateVolume]: () => [
    "DUPLICATE_ID",
    "the agent would have two volumes of one role and persistence id; choose another id",
  ],
  [Status.VolumeInUse]: () => [
    "VOLUME_IN_USE",
    "a task or another offer holds a copy of the shared volume; release or decline that first",
  ],
};

// The kernel's findings, in words.
import { checkId, compareText, show } from "../checks.js";
import type { Reason } from "../common/types.js";
import type { Outcome } from "../kernel/channel.js";
import { Cause, NONE, Op } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import { UNIT } from "../resources/amount.js";
import { describeQuantities } from "../resources/parse.js";
import { capabilitiesIn } from "./frameworks.js";
import type { AllocatorLink } from "./link.js";
import { expectOk } from "../common/status.js";
import type { Capability, OfferReasonCode } from "./types.js";

interface Finding {
  link: AllocatorLink;
  results: Results;
  frameworkId: string;
  role: string;
  /** "1 agent" or "312 agents", and the form of the verb that goes with it. */
  agents: (one: string, many: string) => string;
}

const NEEDS_CAPABILITY: Record<Capability, string> = {
  GPU_RESOURCES: "GPUs",
  REVOCABLE_RESOURCES: "revocable resources free",
  SHARED_RESOURCES: "shared volumes",
  RESERVATION_REFINEMENT: "refined reservations free",
};

function describeLimit({ link, results, role }: Finding): string {
  const name = link.readName(results);
  const limiter = link.readRole(results);
  const [limit, consumed, room] = [results.next(), results.next(), results.next()];
  const amount = (value: number): string => `${name}:${value / UNIT}`;
  const who = limiter === role ? `role ${role}` : `role ${limiter}, above ${role},`;
  if (consumed === limit) return `${who} is at its limit of ${amount(limit)}`;
  if (consumed > limit) return `${who} is over its limit of ${amount(limit)}, with ${amount(consumed)}`;
  const left = `${who} has only ${amount(limit - consumed)} left of its limit of ${amount(limit)}`;
  const kept = limit - consumed - room;
  return kept > 0 ? `${left}, and keeps ${amount(kept)} of that for the guarantees of other roles` : left;
}

function describeHeadroom({ link, results, role }: Finding): string {
  const name = link.readName(results);
  const owed = `guarantees are still owed ${name}:${results.next() / UNIT}`;
  return `${name} is held back from role ${role}: ${owed}, and the cluster has ${name}:${results.next() / UNIT} free`;
}

function describeFloor({ agents, link, results, role }: Finding): string {
  const floor = link.readFloor(results).map(describeQuantities).join(" or ");
  const shortages = [...link.readQuantities(results)].sort(([a, m], [b, n]) => n - m || compareText(a, b));
  const short = shortages.map(([name, count]) => `${name} on ${count}`).join(", ");
  return `${agents("has", "have")} less free for role ${role} than the least offer, ${floor} (too little ${short})`;
}

const DESCRIPTIONS: Record<Cause, [OfferReasonCode, (finding: Finding) => string]> = {
  [Cause.FrameworkInactive]: [
    "FRAMEWORK_INACTIVE",
    ({ frameworkId }) => `framework ${show(frameworkId)} is deactivated`,
  ],
  [Cause.NoRoles]: ["NO_ROLES", ({ frameworkId }) => `framework ${show(frameworkId)} is subscribed to no role`],
  [Cause.NoAgents]: ["NO_AGENTS", () => "there are no agents"],
  [Cause.Suppressed]: ["ROLE_SUPPRESSED", ({ role }) => `the framework has suppressed offers for role ${role}`],
  [Cause.AgentInactive]: ["AGENT_INACTIVE", ({ agents }) => `${agents("is", "are")} deactivated`],
  [Cause.Constraints]: [
    "EXCLUDED_BY_CONSTRAINTS",
    ({ agents, role }) => `${agents("does", "do")} not meet the framework's constraints for role ${role}`,
  ],
  [Cause.MissingCapability]: [
    "MISSING_CAPABILITY",
    ({ agents, results }) =>
      capabilitiesIn(results.next())
        .map((name) => `${agents("has", "have")} ${NEEDS_CAPABILITY[name]} and the framework lacks ${name}`)
        .join(),
  ],
  [Cause.NothingFree]: [
    "NOTHING_FREE",
    ({ agents }) => `${agents("has", "have")} nothing free: all is in use or on offer`,
  ],
  [Cause.ReservedForOthers]: [
    "RESERVED_FOR_OTHERS",
    ({ agents, role }) => `${agents("has", "have")} free resources that are reserved to other roles than ${role}`,
  ],
  [Cause.Limit]: ["QUOTA_LIMIT", describeLimit],
  [Cause.Headroom]: ["QUOTA_HEADROOM", describeHeadroom],
  [Cause.BelowFloor]: ["BELOW_MIN_ALLOCATABLE", describeFloor],
  [Cause.Overdrawn]: [
    "AGENT_OVERDRAWN",
    ({ agents }) =>
      `${agents("has", "have")} shrunk below what tasks hold there, which keeps those resources from offers`,
  ],
  [Cause.Refused]: [
    "REFUSED",
    ({ agents, results, role }) => {
      const wait = `the first refusal ends in ${Math.ceil(results.next()) / 1000} s`;
      return `the framework has refused what ${agents("has", "have")} for role ${role}; ${wait}, or on revive`;
    },
  ],
};

function readReason(link: AllocatorLink, results: Results, frameworkId: string): Reason<OfferReasonCode> {
  const cause: Cause = results.next();
  const count = results.next();
  const roleId = results.next();
  const role = roleId === NONE ? "" : link.symbols.roles.valueOf(roleId);
  const agents = (one: string, many: string): string => (count === 1 ? `1 agent ${one}` : `${count} agents ${many}`);
  const [code, describe] = DESCRIPTIONS[cause];
  return { code, message: describe({ link, results, frameworkId, role, agents }), agents: count };
}

export function explain(link: AllocatorLink, framework: unknown, agent: unknown): Outcome<Reason<OfferReasonCode>[]> {
  const frameworkId = checkId("a framework's id", framework);
  const agentId = agent === undefined ? undefined : checkId("an agent's id", agent);
  const now = link.clock.now();
  const writer = link.begin(Op.Explain).push(now).push(link.frameworks.find(frameworkId));
  writer.push(agentId === undefined ? NONE : link.agents.find(agentId));
  writer.flag(agentId === undefined).end();
  return link.channel.call((results) => {
    expectOk(link, results, { frameworkId, agentId });
    const reasons = results.list(() => readReason(link, results, frameworkId));
    return reasons.sort((a, b) => b.agents - a.agents || compareText(a.message, b.message));
  });
}

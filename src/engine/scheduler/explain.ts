// The kernel's findings, in words.
import { compareText, show } from "../checks.js";
import { expectOk } from "../common/status.js";
import type { Outcome } from "../kernel/channel.js";
import { NONE } from "../kernel/protocol.js";
import { QueueOp, Wait } from "../kernel/queue-protocol.js";
import type { Results } from "../kernel/results.js";
import { UNIT } from "../resources/amount.js";
import { checkApplicationId } from "./applications.js";
import type { SchedulerLink } from "./link.js";
import type { SchedulerSync, WaitReasonCode } from "./types.js";

type WaitReason = ReturnType<SchedulerSync["explain"]>[number];

interface Finding {
  /** "ask "a"", "queue root.a" and so on. */
  ask: string;
  queue: string;
  user: string;
  application: () => string;
  otherAsk: () => string;
  partition: () => string;
  /** "1 agent" or "312 agents", and the form of the verb that goes with it. */
  agents: (one: string, many: string) => string;
  /** Amounts with their name, or counts. */
  bound: string;
  used: string;
  wanted: string;
}

/** Only a share of a GPU is finer than thousandths, and a billionth less than it was stated. */
function inUnits(amount: number): number {
  return Number.isInteger(amount) ? amount / UNIT : Number((amount / UNIT).toFixed(6));
}

function describeMasters(whose: string, { bound, used, wanted }: Finding): string {
  return `its master needs ${wanted}, but the masters of ${whose} may have ${bound} and have ${used}; it waits for one to finish`;
}

function untilLifted({ bound }: Finding): string {
  return Number(bound) === Infinity ? "" : `, for ${bound} s more at most`;
}

const DESCRIPTIONS: Record<Exclude<Wait, Wait.None>, [WaitReasonCode, (finding: Finding) => string]> = {
  [Wait.NoAgents]: ["NO_AGENTS", (f) => `there are no agents${f.partition()}`],
  [Wait.ActiveLimit]: ["ACTIVE_LIMIT", (f) => `${f.queue} is at its limit of ${f.bound} active applications`],
  [Wait.MasterLimit]: ["MASTER_LIMIT", (f) => describeMasters(f.queue, f)],
  [Wait.UserMasterLimit]: ["MASTER_LIMIT", (f) => describeMasters(`${f.user} in ${f.queue}`, f)],
  [Wait.MasterFirst]: ["WAITING_FOR_MASTER", (f) => `${f.ask} waits until the application's master is placed`],
  [Wait.PartitionClosed]: ["PARTITION_INACCESSIBLE", (f) => `${f.queue} may not use the agents${f.partition()}`],
  [Wait.OverQueueMaximum]: [
    "NEVER_FITS_QUEUE",
    (f) => `${f.ask} can never fit: it needs ${f.wanted}, and the maximum of ${f.queue} is ${f.bound}`,
  ],
  [Wait.OverUserLimit]: [
    "NEVER_FITS_USER_LIMIT",
    (f) =>
      `${f.ask} can never fit: it needs ${f.wanted}, and the limit of ${f.user} in ${f.queue} is ${f.bound} at most`,
  ],
  [Wait.TooLargeForAgents]: [
    "NEVER_FITS_AGENT",
    (f) => `${f.ask} can never fit: it needs ${f.wanted}, and ${f.agents("has", "have")} at most ${f.bound} in all`,
  ],
  [Wait.AgentTooSmall]: [
    "AGENT_TOO_SMALL",
    (f) => `${f.ask} needs ${f.wanted}, and ${f.agents("has", "have")} at most ${f.bound} in all`,
  ],
  [Wait.GangTooLarge]: [
    "NEVER_FITS_CLUSTER",
    (f) =>
      `${f.ask} can never fit: it is a gang of ${f.wanted}, and the agents have room for ${f.bound} when they are empty`,
  ],
  [Wait.QueueAtMaximum]: [
    "QUEUE_AT_MAXIMUM",
    (f) => `${f.queue} holds ${f.used} of its maximum of ${f.bound}, and ${f.ask} needs ${f.wanted} more`,
  ],
  [Wait.UserAtLimit]: [
    "USER_AT_LIMIT",
    (f) =>
      `${f.user} holds ${f.used} in ${f.queue}, where their limit is ${f.bound}, and ${f.ask} needs ${f.wanted} more`,
  ],
  [Wait.KeptForEarlier]: [
    "KEPT_FOR_EARLIER",
    (f) => `what ${f.ask} needs of the limits in ${f.queue} is kept for ${f.application()}, which came first`,
  ],
  [Wait.AgentInactive]: ["AGENT_INACTIVE", (f) => `${f.agents("is", "are")} deactivated`],
  [Wait.Constraints]: [
    "EXCLUDED_BY_CONSTRAINTS",
    (f) => `${f.agents("does", "do")} not meet the constraints of ${f.ask}`,
  ],
  [Wait.NotPreferred]: [
    "NOT_PREFERRED",
    (f) => `${f.agents("is", "are")} not among those that ${f.ask} still insists on`,
  ],
  [Wait.NotEnoughFree]: [
    "NOT_ENOUGH_FREE",
    (f) => `${f.ask} needs ${f.wanted}, and ${f.agents("has", "have")} at most ${f.bound} free for it`,
  ],
  [Wait.Unreleased]: [
    "WAITING_FOR_RELEASE",
    (f) => `${f.agents("has", "have")} room for ${f.ask} once what was preempted there is released`,
  ],
  [Wait.Reserved]: ["RESERVED_FOR_OTHERS", (f) => `${f.agents("is", "are")} reserved for other asks than ${f.ask}`],
  [Wait.Held]: [
    "HELD_FOR_EARLIER",
    (f) => `${f.agents("has", "have")} room for ${f.ask}, which is held for ${f.application()}`,
  ],
  [Wait.Promised]: [
    "PROMISED_TO_OTHERS",
    (f) => `${f.agents("has", "have")} room for ${f.ask}, which preemption is clearing for ${f.application()}`,
  ],
  [Wait.GangIncomplete]: [
    "GANG_INCOMPLETE",
    (f) => `${f.ask} is a gang of ${f.wanted}, and there is room for ${f.bound} now`,
  ],
  [Wait.MastersInTheWay]: [
    "MASTERS_IN_THE_WAY",
    (f) => `${f.ask} is a gang of ${f.wanted}, and masters alone leave room for ${f.bound} until one of them finishes`,
  ],
  [Wait.BareMasterLimit]: [
    "MASTER_LIMIT",
    (f) =>
      `${f.ask} needs ${f.wanted}, but masters that started without work hold ${f.used} of the ${f.bound} that they may; it waits for one to finish, or for an ask of its own work`,
  ],
  [Wait.NoRoomForWork]: [
    "MASTERS_IN_THE_WAY",
    (f) => `with ${f.ask}, masters would leave too little room for work that has yet to start`,
  ],
  [Wait.StartsTogether]: ["STARTS_TOGETHER", (f) => `${f.ask} starts together with ${f.otherAsk()}, which waits`],
  [Wait.NoRoomTogether]: [
    "GANG_INCOMPLETE",
    (f) =>
      `beside the asks that it starts with, there is room now for ${f.bound} of the ${f.wanted} that ${f.ask} wants`,
  ],
  [Wait.NeverTogether]: [
    "NEVER_FITS_CLUSTER",
    (f) =>
      `${f.ask} can never fit: beside the asks that it starts with, the empty agents have room for ${f.bound} of its ${f.wanted}`,
  ],
  [Wait.Holding]: [
    "HOLDING",
    (f) => `${f.agents("is", "are")} being held for ${f.ask} as containers end there${untilLifted(f)}`,
  ],
  [Wait.HoldingByEstimates]: [
    "HOLDING",
    (f) => `${f.agents("is", "are")} held for ${f.ask}, which by the estimates starts in ${f.bound} s`,
  ],
  [Wait.HoldingLimits]: [
    "HOLDING",
    (f) => `what ${f.ask} needs of the limits in ${f.queue} is being held for it${untilLifted(f)}`,
  ],
  [Wait.BehindEndless]: [
    "BEHIND_LONG_RUNNING",
    (f) =>
      `${f.ask} needs the room of containers that have run for ${f.bound} s or more; nothing is held for it until they end`,
  ],
  [Wait.Preempting]: [
    "WAITING_FOR_PREEMPTION",
    (f) => `${f.agents("is", "are")} being cleared for ${f.ask}, with ${f.used} marked for preemption in ${f.bound} s`,
  ],
  [Wait.Claimed]: [
    "WAITING_FOR_RELEASE",
    (f) => `${f.agents("has", "have")} room for ${f.ask} once what was preempted there is released`,
  ],
  [Wait.ContainerLimit]: [
    "CONTAINER_LIMIT",
    (f) => `${f.ask} would take the scheduler past its limit of ${f.bound} containers`,
  ],
  [Wait.NextCall]: [
    "NEXT_CALL",
    (f) => `${f.ask} waits for the next call, since one places ${f.bound} containers at most`,
  ],
};

function readReason(link: SchedulerLink, results: Results): WaitReason {
  const { items, names, partitions } = link.symbols;
  const wait: keyof typeof DESCRIPTIONS = results.next();
  const [ask, count, queue] = [results.next(), results.next(), results.next()];
  const [user, other, name] = [link.readItem(results), results.next(), results.next()];
  const readAmount = (): string =>
    name === NONE ? String(results.next()) : `${names.valueOf(name)}:${inUnits(results.next())}`;
  const askId = ask === NONE ? undefined : items.valueOf(ask);
  const [code, describe] = DESCRIPTIONS[wait];
  const message = describe({
    ask: `ask ${show(askId)}`,
    queue: queue === NONE ? "" : `queue ${show(items.valueOf(queue))}`,
    user: `user ${show(user)}`,
    application: () => `application ${show(link.applications.idAt(other))}`,
    otherAsk: () => `ask ${show(items.valueOf(other))}`,
    partition: () =>
      other === NONE ? "" : other === 0 ? " without a partition" : ` in partition ${show(partitions.valueOf(other))}`,
    agents: (one, many) => (count === 1 ? `1 agent ${one}` : `${count} agents ${many}`),
    bound: readAmount(),
    used: readAmount(),
    wanted: readAmount(),
  });
  return { code, message, agents: count, ...(askId !== undefined && { askId }) };
}

export function explain(link: SchedulerLink, id: unknown): Outcome<WaitReason[]> {
  const applicationId = checkApplicationId(id);
  const now = link.clock.now();
  link.beginQueueOp(QueueOp.Explain).push(now).push(link.applications.find(applicationId)).end();
  return link.channel.call((results) => {
    expectOk(link, results, { applicationId });
    const reasons = results.list(() => readReason(link, results));
    return reasons.sort((a, b) => b.agents - a.agents || compareText(a.message, b.message));
  });
}

// A heartbeat's records, as a tree.
import { NONE } from "../kernel/protocol.js";
import { Hindrance, Verdict } from "../kernel/queue-protocol.js";
import type { Results } from "../kernel/results.js";
import type { SchedulerLink } from "./link.js";
import type { Activity, ActivityReason } from "./types.js";

const STATES: Record<Verdict, Activity["state"]> = {
  [Verdict.Accepted]: "ACCEPTED",
  [Verdict.Skipped]: "SKIPPED",
  [Verdict.Rejected]: "REJECTED",
  [Verdict.Allocated]: "ALLOCATED",
  [Verdict.Reserved]: "RESERVED",
  [Verdict.ReReserved]: "RE_RESERVED",
};

const REASONS: Record<Hindrance, ActivityReason | undefined> = {
  [Hindrance.None]: undefined,
  [Hindrance.PartitionClosed]: "PARTITION_INACCESSIBLE",
  [Hindrance.NoDemand]: "NO_DEMAND",
  [Hindrance.QueueAtMaximum]: "QUEUE_AT_MAXIMUM",
  [Hindrance.UserAtLimit]: "USER_AT_LIMIT",
  [Hindrance.NoHeadroom]: "NO_HEADROOM",
  [Hindrance.ReservationRule]: "RESERVATION_RULE",
  [Hindrance.MasterCannotBorrow]: "MASTER_CANNOT_BORROW",
  [Hindrance.UnlabelledFirst]: "UNLABELLED_AGENTS_FIRST",
  [Hindrance.AgentInactive]: "AGENT_INACTIVE",
  [Hindrance.AgentTooSmall]: "AGENT_TOO_SMALL",
  [Hindrance.AgentFull]: "AGENT_FULL",
  [Hindrance.Constraints]: "EXCLUDED_BY_CONSTRAINTS",
  [Hindrance.LocalityDelay]: "LOCALITY_DELAY",
  [Hindrance.NotPreferred]: "NOT_PREFERRED",
  [Hindrance.NothingToUnreserve]: "NOTHING_TO_UNRESERVE",
  [Hindrance.GangIncomplete]: "GANG_INCOMPLETE",
  [Hindrance.ContainerLimit]: "CONTAINER_LIMIT",
};

/** An application has the state and the reason of the last of its asks that was tried. */
function addAsk(siblings: Activity[], applicationId: string, ask: Activity): void {
  const last = siblings.at(-1);
  const children = last?.name === applicationId ? (siblings.pop()?.children ?? []) : [];
  children.push(ask);
  siblings.push({ ...ask, type: "application", name: applicationId, children });
}

export function readActivities(link: SchedulerLink, results: Results): Activity[] {
  const descents: Activity[] = [];
  const open = [descents];
  for (let left = results.next(); left > 0; left--) {
    const [depth, queue, slot, ask] = [results.next(), results.next(), results.next(), results.next()];
    const verdict: Verdict = results.next();
    const hindrance: Hindrance = results.next();
    const reason = REASONS[hindrance];
    const name = link.symbols.items.valueOf(queue === NONE ? ask : queue);
    const type = queue === NONE ? "ask" : "queue";
    const activity: Activity = { type, name, state: STATES[verdict], ...(reason && { reason }), children: [] };
    const siblings = open[depth] ?? descents;
    if (queue === NONE) addAsk(siblings, link.applications.idAt(slot), activity);
    else siblings.push(activity);
    open[depth + 1] = activity.children;
  }
  return descents;
}

// What only the leader's scheduler knows, as it is asked and answered through the store.
import { FairlotError } from "../../engine/errors.js";
import { MAX_UNITS, UNIT } from "../../engine/resources/amount.js";
import type { Quantities } from "../../engine/resources/bundle.js";
import { Resources, resourcesWith } from "../../engine/resources/resources.js";
import { reportedNames } from "../../engine/scheduler/reported-names.js";
import type { QueueNode } from "../../engine/scheduler/types.js";
import type { AgentCounts } from "./agent-table.js";
import type { DryRun } from "./job-forecast.js";
import { toJobReason, withAgentStates } from "./job-reasons.js";
import type { LeaderScheduler } from "./job-scheduler.js";
import { keys } from "./records.js";
import type { Store } from "./store/store.js";
import type { JobForecast, JobReason } from "./types.js";

export type LeaderQuery =
  | { explain: string }
  | { firstReasons: string[] }
  | { queueTree: string }
  | { forecast: string }
  | { starts: string[] }
  | { dryRun: DryRun };

export interface Leader {
  scheduler: LeaderScheduler;
  ownReasonsOf: (jobId: string) => JobReason[];
  forecasts: (jobIds: string[], explains: boolean) => Promise<JobForecast[]>;
  dryRun: (job: DryRun) => Promise<JobForecast>;
}

export function answer({ scheduler, ownReasonsOf, forecasts, dryRun }: Leader, query: LeaderQuery): unknown {
  if ("dryRun" in query) return dryRun(query.dryRun);
  if ("forecast" in query) return forecasts([query.forecast], true).then(([forecast]) => forecast);
  if ("starts" in query)
    return forecasts(query.starts, false).then((all) => all.map(({ startsAt }) => startsAt ?? null));
  if ("queueTree" in query) return describeTree(scheduler.queueTree(query.queueTree));
  const explain = (jobId: string): JobReason[] => [...ownReasonsOf(jobId), ...schedulersReasonsOf(scheduler, jobId)];
  return "explain" in query ? explain(query.explain) : query.firstReasons.map((jobId) => explain(jobId)[0] ?? null);
}

function schedulersReasonsOf(scheduler: LeaderScheduler, jobId: string): JobReason[] {
  try {
    return scheduler.explain(jobId).map(toJobReason);
  } catch (error) {
    if (error instanceof FairlotError && error.code === "UNKNOWN_APPLICATION") return [];
    throw error;
  }
}

export async function askWhy(store: Store, jobId: string): Promise<JobReason[]> {
  return (await ask(store, { explain: jobId })) as JobReason[];
}

/** By job, for those that have any. */
export async function askFirstReasons(
  store: Store,
  jobIds: string[],
  countAgents: () => AgentCounts,
): Promise<Map<string, JobReason>> {
  const reasons = (await ask(store, { firstReasons: jobIds })) as (JobReason | null)[];
  return new Map(jobIds.flatMap((id, at) => (reasons[at] ? [[id, withAgentStates(reasons[at], countAgents)]] : [])));
}

/** Of an open job by its id, or of one that is not submitted. */
export async function askForecast(
  store: Store,
  job: string | DryRun,
  countAgents: () => AgentCounts,
): Promise<JobForecast> {
  const forecast = (await ask(store, typeof job === "string" ? { forecast: job } : { dryRun: job })) as JobForecast;
  return forecast.reasons
    ? { reasons: forecast.reasons.map((reason) => withAgentStates(reason, countAgents)) }
    : forecast;
}

/** By job, for those whose start can be foreseen. */
export async function askStarts(store: Store, jobIds: string[]): Promise<Map<string, number>> {
  const starts = (await ask(store, { starts: jobIds })) as (number | null)[];
  return new Map(jobIds.flatMap((id, at) => (starts[at] ? [[id, starts[at]]] : [])));
}

export async function askQueueTree(store: Store, partition: string): Promise<QueueNode> {
  const tree = (await ask(store, { queueTree: partition })) as QueueNode;
  return convert(tree, (text) => Resources.parse(text)) as QueueNode;
}

function ask(store: Store, query: LeaderQuery): Promise<unknown> {
  return store.call(keys.leaderCalls, query).catch((cause: unknown) => {
    if (!(cause instanceof FairlotError) || cause.code !== "UNAVAILABLE") throw cause;
    throw new FairlotError(cause.code, `cannot ask the cluster's leader: ${cause.message}`, { cause });
  });
}

/** What waits can add up to more than the largest amount, and have any number of names. */
function describeTree(root: QueueNode): object {
  const names = reportedNames(root);
  const amountsIn = (resources: Resources): Quantities =>
    new Map(names.map((name) => [name, Math.round(Math.min(resources.get(name), MAX_UNITS) * UNIT)]));
  return convert(root, (resources) => String(resourcesWith(amountsIn(resources))));
}

/** Resources travel as text. */
function convert(node: QueueNode, each: (resources: Resources) => unknown): object {
  const { guarantee, maximum, used, pending, users, children } = node;
  return {
    ...node,
    ...{ guarantee: each(guarantee), maximum: each(maximum), used: each(used), pending: each(pending) },
    users: users.map((user) => ({ ...user, used: each(user.used), limit: each(user.limit) })),
    children: children.map((child) => convert(child, each)),
  };
}

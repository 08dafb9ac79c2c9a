// Forecasts in the words of jobs.
import type { Forecast } from "../../engine/scheduler/forecast-types.js";
import type { Ask } from "../../engine/scheduler/types.js";
import { CAN_NEVER_START, describeWait, isMet } from "./dependencies.js";
import { HELD, toJobReason, waitingFor } from "./job-reasons.js";
import { askOf } from "./job-request.js";
import type { JobRecord } from "./records.js";
import type { JobForecast, JobReason } from "./types.js";

/** Of agents and of victims, so that the answer can pass through etcd. */
const MOST_NAMED = 100;

/** All that the leader is told of a job that is not submitted. */
export interface DryRun {
  queue: string;
  user: string;
  priority: number | undefined;
  ask: Ask;
  /** The tasks beyond its `maxRunning`. */
  backlog: number;
  isSpread: boolean;
}

export function dryRunOf({ request, queue }: JobRecord): DryRun {
  const { user, priority, count, maxRunning = count, nodes } = request;
  const asked = Math.min(count, maxRunning);
  return { queue, user, priority, ask: askOf(request, asked), backlog: count - asked, isSpread: nodes !== undefined };
}

/** What would keep a new job from the scheduler. */
export function blocksOf({ request, dependencies = [] }: JobRecord): JobReason[] {
  const doom = dependencies.find((each) => each.state && !isMet(each, each.state));
  if (doom)
    return [
      { ...waitingFor(doom), message: `${CAN_NEVER_START}: ${describeWait(doom)}, and that has ended otherwise` },
    ];
  const awaited = dependencies.filter(({ state }) => state === undefined).slice(0, MOST_NAMED);
  return [...(request.hold ? [HELD] : []), ...awaited.map(waitingFor)];
}

export function toJobForecast(forecast: Forecast): JobForecast {
  if (forecast.reasons) return { reasons: forecast.reasons.map(toJobReason) };
  const { startsAt, agentIds, preempts } = forecast;
  const victims = new Map<string, number>();
  for (const { applicationId } of preempts) victims.set(applicationId, (victims.get(applicationId) ?? 0) + 1);
  return {
    // The future may have been played a moment ago.
    startsAt: Math.max(Math.round(startsAt), Date.now()),
    agentIds: agentIds.slice(0, MOST_NAMED),
    agentCount: agentIds.length,
    preempts: [...victims].slice(0, MOST_NAMED).map(([jobId, tasks]) => ({ jobId, tasks })),
    preemptedTasks: preempts.length,
  };
}

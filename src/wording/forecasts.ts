// When a job will start, in the words of the commands and the dashboard.
import { formatAgents } from "./jobs.js";
import { formatDuration, plural } from "./text.js";

const MOST_VICTIMS_NAMED = 3;
/** The reasons that `explain` does not give. */
const OWN_CODES = ["NO_ESTIMATE", "TOO_FAR_AHEAD", "NOT_FORECAST_YET"];

export interface ForecastData {
  startsAt?: number | undefined;
  agentIds?: readonly string[] | undefined;
  agentCount?: number | undefined;
  preempts?: readonly { jobId: string; tasks: number }[] | undefined;
  preemptedTasks?: number | undefined;
  reasons?: readonly { code: string; message: string }[] | undefined;
}

/** Such as `in 3m07s`, or `now`. */
export function formatStart(startsAt: number): string {
  const seconds = Math.round((startsAt - Date.now()) / 1000);
  return seconds > 0 ? `in ${formatDuration(seconds)}` : "now";
}

/** Such as `in 15s on gpu-1, preempting 2 tasks of sweep`. Undefined if no start is foreseen. */
export function describeStart(forecast: ForecastData): string | undefined {
  const { startsAt, agentIds: agents = [], agentCount = 0, preempts = [], preemptedTasks = 0 } = forecast;
  if (startsAt === undefined) return undefined;
  const start = `${formatStart(startsAt)} on ${formatAgents({ agents, agentCount })}`;
  if (preemptedTasks === 0) return start;
  const named = preempts.slice(0, MOST_VICTIMS_NAMED).map(({ jobId }) => jobId);
  const whose = `${named.join(", ")}${preempts.length > named.length ? " and others" : ""}`;
  return `${start}, preempting ${plural(preemptedTasks, "task")} of ${whose}`;
}

/** A sentence to follow the reasons why a job waits, unless those say all. */
export function describeOutlook(forecast: ForecastData = {}, hasStarted = false): string | undefined {
  const start = describeStart(forecast);
  if (start) return `By the estimates, ${hasStarted ? "its next task" : "it"} starts ${start}.`;
  const reason = forecast.reasons?.find(({ code }) => OWN_CODES.includes(code));
  return reason && `No start can be foreseen: ${reason.message}.`;
}

// The commands that play the future, which the host sends only to a copy of the kernel.
// `work` bounds how far they play; assembly/capacity/commands/future.ts counts it.
import { agentId } from "./common.js";
import { call, choice, list, post, record } from "./describe.js";
import { Finding, applicationId } from "./scheduler-records.js";
import { flag, int, item, number } from "./values.js";

export function forecastCommands(Container) {
  const forecast = record("Forecast", {
    foresight: choice("Foresight", ["Starts", "WantsNothing", "Blocked", "NoEstimate", "TooFar"]),
    /** Of its start, or else how far the future has been played. */
    time: number,
    agentIds: list(agentId),
    preempts: list(Container),
    user: item,
    findings: list(Finding),
  });
  return {
    forecast: call({ now: number, applicationId, work: number }, { forecast }),
    /** These two serve many applications from one future. A `backlog` is asked for, one as each container ends. */
    beginForecast: post({ now: number, followed: list(record("Followed", { applicationId, backlog: int })) }),
    continueForecast: call({ applicationId, work: number, explains: flag }, { isOver: flag, forecast }),
  };
}

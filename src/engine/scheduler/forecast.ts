// When an application would start, as a copy of the kernel plays it out.
import { isRecord, mismatch } from "../checks.js";
import * as wire from "../generated/scheduler.js";
import type { Outcome } from "../kernel/channel.js";
import { checkApplicationId, checkSubmission } from "./applications.js";
import { toReasons } from "./explain.js";
import type { Forecast, ForecastReason } from "./forecast-types.js";
import type { SchedulerLink } from "./link.js";

/** About as many containers placed, which takes a few seconds. */
const MOST_WORK = 1_000_000;
/** For a submission without an id. No other is likely to have it, since it is not well-formed text. */
const UNNAMED = "\udc00the submission";

export function forecast(link: SchedulerLink, subject: unknown): Outcome<Forecast> {
  if (isRecord(subject))
    return forecastSubmission(link, subject.id === undefined ? { ...subject, id: UNNAMED } : subject);
  if (typeof subject !== "string")
    mismatch("what is to be forecast", "an application's id, or an application", subject);
  const command = { applicationId: checkApplicationId(subject), now: link.clock.now(), work: MOST_WORK };
  return link.channel.rehearse(() => wire.forecast(link, command, (found) => toForecast(link, found, command.now)));
}

function forecastSubmission(link: SchedulerLink, spec: unknown): Outcome<Forecast> {
  const submission = checkSubmission(link, spec);
  const { applicationId, now } = submission;
  return link.channel.rehearse(() => {
    let hasClaim = false;
    const submitted = wire.submit(link, submission, () => (hasClaim = true));
    const foreseen = wire.forecast(link, { applicationId, now, work: MOST_WORK }, (found) => {
      if (hasClaim) link.applications.unclaimId(applicationId);
      return toForecast(link, found, now);
    });
    return submitted instanceof Promise ? Promise.all([submitted, foreseen]).then(() => foreseen) : foreseen;
  });
}

export function toForecast(link: SchedulerLink, found: wire.Forecast, now: number): Forecast {
  const { foresight, time, agentIds, preempts } = found;
  if (foresight === "Starts")
    return { startsAt: link.clock.toUserTime(time), agentIds: [...new Set(agentIds)], preempts };
  return { reasons: [...ownReasons(link, found, now), ...toReasons(link, found)] };
}

function ownReasons({ vocabulary }: SchedulerLink, found: wire.Forecast, now: number): ForecastReason[] {
  const { foresight, time } = found;
  const seconds = Math.round((time - now) / 1000);
  switch (foresight) {
    case "WantsNothing":
      return [{ code: "NOTHING_WANTED", message: `the ${vocabulary.application} asks for nothing`, agents: 0 }];
    case "NoEstimate":
      return [{ code: "NO_ESTIMATE", message: "what runs in its way has no estimate of its end", agents: 0 }];
    case "TooFar": {
      const message = `it does not start within ${seconds} s, and too much happens in that time to look further`;
      return [{ code: "TOO_FAR_AHEAD", message, agents: 0, seconds }];
    }
    default:
      return [];
  }
}

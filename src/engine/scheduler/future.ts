// One future for many applications, played a little at a time. These calls ruin a scheduler, so make them on a fork.
import { asRead } from "../common/link.js";
import * as wire from "../generated/scheduler.js";
import type { Outcome } from "../kernel/channel.js";
import { checkSubmission } from "./applications.js";
import { toForecast } from "./forecast.js";
import type { Forecast } from "./forecast-types.js";
import type { SchedulerLink } from "./link.js";
import type { ApplicationSpec } from "./types.js";

export interface Followed {
  applicationId: string;
  /** How many more containers it will ask for, one as each of its own ends. */
  backlog: number;
}

export interface Stretch {
  applicationId: string;
  /** About how many containers may be placed. */
  work: number;
  /** Whether the reasons are wanted, which takes a look at each agent. */
  explains: boolean;
}

/** Their arguments are not checked. */
export interface FutureCalls {
  /** As `submit`, without warnings. */
  suppose(application: ApplicationSpec): void;
  beginFuture(followed: Followed[]): void;
  /** Plays on for one that is followed. Until that `isOver`, the forecast is only what is known so far. */
  playFuture(stretch: Stretch): { isOver: boolean; forecast: Forecast };
}

export const FUTURE_METHODS = {
  suppose: (link: SchedulerLink, spec: unknown): Outcome<unknown> =>
    wire.submit(link, checkSubmission(link, spec), asRead),
  beginFuture: (link: SchedulerLink, followed: unknown): Outcome<void> =>
    wire.beginForecast(link, { now: link.clock.now(), followed: followed as Followed[] }),
  playFuture: (link: SchedulerLink, stretch: unknown): Outcome<ReturnType<FutureCalls["playFuture"]>> =>
    wire.continueForecast(link, stretch as Stretch, ({ isOver, forecast }) => ({
      isOver,
      forecast: toForecast(link, forecast, link.clock.now()),
    })),
};

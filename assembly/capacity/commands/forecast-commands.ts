// The host sends these only to a copy of the kernel.
import { BeginForecastCommand, ContinueForecastCommand, ForecastCommand, Foresight } from "../../generated/scheduler";
import { findReasons } from "../explain/application";
import { Finding } from "../explain/findings";
import { waitsForEndings } from "../forecast/obstacles";
import { FormerContainer, Outlook, follow, outlooks, wantsMore } from "../forecast/outlook";
import { applications } from "../state/application";
import { call } from "../state/call";
import { future } from "./future";
import { knownApplication } from "./look-ups";

class Forecast {
  foresight: Foresight = Foresight.Starts;
  agentIds: Array<i32> = new Array<i32>(0);
  preempts: Array<FormerContainer> = new Array<FormerContainer>(0);
  findings: Array<Finding> = new Array<Finding>(0);

  constructor(
    readonly user: i32,
    public time: f64,
  ) {}
}

export function forecast(command: ForecastCommand): void {
  const application = knownApplication(command.applicationId);
  if (application === null) return;
  future.begin(command.now);
  const outlook = follow(application, 0);
  command.reply(forecastOf(outlook, future.play(outlook, command.work), true));
}

export function beginForecast(command: BeginForecastCommand): void {
  future.begin(command.now);
  for (let i = 0; i < command.followed.length; i++) {
    const followed = command.followed[i];
    follow(applications.get(followed.applicationId), followed.backlog);
  }
}

export function continueForecast(command: ContinueForecastCommand): void {
  const outlook = outlooks.get(command.applicationId);
  const isOver = future.play(outlook, command.work);
  command.reply(isOver, forecastOf(outlook, isOver, command.explains));
}

function forecastOf(outlook: Outlook, isOver: bool, explains: bool): Forecast {
  const application = outlook.application;
  const forecast = new Forecast(application.user.name, outlook.hasStarted ? outlook.startsAt : call.now);
  if (outlook.hasStarted) {
    forecast.agentIds = outlook.agents!;
    if (outlook.victims !== null) forecast.preempts = outlook.victims!;
  } else if (outlook.isComplete) {
    forecast.foresight = Foresight.WantsNothing;
  } else {
    forecast.foresight = isOver ? Foresight.Blocked : Foresight.TooFar;
    if (explains) forecast.findings = findReasons(application);
    // Without an ask, it waits for one of its own to end.
    if (future.hasEnded && (!wantsMore(application) || waitsForEndings(application, forecast.findings)))
      forecast.foresight = Foresight.NoEstimate;
  }
  return forecast;
}

// The scheduler as a dispatcher's user has it.
import { FairlotError } from "../engine/errors.js";
import type { SchedulerSync } from "../engine/scheduler/types.js";
import type { Loop } from "./loop.js";
import type { DispatcherScheduler } from "./types.js";

type Call = (...parameters: unknown[]) => unknown;

/** They would make or end containers behind the dispatcher's back. */
const REFUSED = [
  "submit",
  "ask",
  "updateApplication",
  "finish",
  "release",
  "releaseMany",
  "adopt",
  "schedule",
  "heartbeat",
];
/** After any call that is not listed, all that wait are checked again, which is safe whatever it changed. */
const LOOKS = [
  "agents",
  "application",
  "containers",
  "queueTree",
  "explain",
  "metrics",
  "snapshot",
  "settings",
  "fork",
  "forecast",
];

export function promiseOf<Result>(call: () => Result): Promise<Result> {
  return new Promise((resolve) => resolve(call()));
}

/** The same calls as promises, also those of its forks. */
function promised(calls: object): object {
  const promise = (name: string, call: Call): Call =>
    name === "fork"
      ? (...parameters) => promiseOf(() => promised(call(...parameters) as object))
      : (...parameters) => promiseOf(() => call(...parameters));
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, promise(name, call as Call)]));
}

function refuse(name: string): never {
  throw new FairlotError("UNSUPPORTED", `only the dispatcher may call ${name} on its scheduler; use run or acquire`);
}

export function viewOf(scheduler: SchedulerSync, loop: Loop): DispatcherScheduler {
  const look =
    (call: Call): Call =>
    (...parameters) =>
      loop.look(() => call(...parameters));
  const change = <Result>(call: () => Result): Result => {
    const result = loop.look(call);
    loop.noteSettingsChanged();
    return result;
  };
  const guard = (name: string, call: Call): Call => {
    if (REFUSED.includes(name)) return () => refuse(name);
    return LOOKS.includes(name) ? look(call) : (...parameters) => change(() => call(...parameters));
  };
  const special: Pick<SchedulerSync, "addAgent" | "removeAgent" | "close"> = {
    addAgent(agent) {
      loop.look(() => scheduler.addAgent(agent));
      loop.noteAgentJoined(agent);
    },
    removeAgent(id) {
      const losses = change(() => scheduler.removeAgent(id));
      loop.noteAgentRemoved(id, losses.lost);
      return losses;
    },
    close: () => loop.close(),
  };
  const guarded = Object.entries(scheduler).map(([name, call]) => [name, guard(name, call as Call)] as const);
  return promised({ ...Object.fromEntries(guarded), ...special }) as DispatcherScheduler;
}

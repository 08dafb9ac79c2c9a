import { checkFields } from "../checks.js";
import { EngineClock } from "../common/clock.js";
import type { Method } from "../common/facade.js";
import { type Plan, openOnWorker, openSync } from "../common/open.js";
import { type Row, type StoredState, openState } from "../common/restorer.js";
import { checkOnWarning } from "../common/warning.js";
import type { Channel } from "../kernel/channel.js";
import { DirectChannel } from "../kernel/direct-channel.js";
import { WorkerChannel } from "../kernel/worker-channel.js";
import { activateAgent, addAgent, agents, deactivateAgent, removeAgent, updateAgent } from "./agents.js";
import { application, ask, finish, submit, updateApplication } from "./applications.js";
import { adopt, containers, release, releaseMany } from "./containers.js";
import { heartbeat, schedule } from "./decisions.js";
import { explain } from "./explain.js";
import { forecast } from "./forecast.js";
import { fromFormat1 } from "./format-1.js";
import { INHERITANCE, SchedulerLink } from "./link.js";
import { metrics } from "./metrics.js";
import type { SchedulerOptions } from "./option-types.js";
import { removeQueue, setQueue } from "./queue-edits.js";
import { queueTree } from "./queue-tree.js";
import { SchedulerRestorer, reviveSettings } from "./restore.js";
import {
  DEFAULTS,
  SETTING_NAMES,
  type Settings,
  applySettings,
  checkSettings,
  configure,
  settings,
} from "./settings.js";
import { snapshot } from "./snapshot.js";
import type { Scheduler, SchedulerSync } from "./types.js";
import { SCHEDULER_VOCABULARY, type Vocabulary } from "./vocabulary.js";

type Methods = {
  [Name in Exclude<keyof SchedulerSync, "close" | "fork">]: Method<SchedulerLink, ReturnType<SchedulerSync[Name]>>;
};

const METHODS: Methods = {
  ...{ addAgent, updateAgent, removeAgent, deactivateAgent, activateAgent },
  ...{ submit, ask, finish, release, releaseMany, adopt, schedule, heartbeat, configure },
  ...{ agents, application, containers, queueTree, explain, forecast, metrics, snapshot },
  ...{ setQueue, removeQueue, settings, updateApplication },
};

function checkStored(stored: Row): Settings {
  return checkSettings(reviveSettings(stored));
}

function planOf(options: unknown = {}, vocabulary = SCHEDULER_VOCABULARY): Plan<SchedulerLink> {
  const names = [...SETTING_NAMES, "clock", "restore", "replay", "onWarning"];
  const { clock, restore, replay, onWarning, ...rest } = checkFields("the options", options, names);
  const warn = checkOnWarning(onWarning);
  const given = checkSettings(rest);
  const stored = openState({ restore, replay }, "scheduler", checkStored, fromFormat1);
  const first = { ...DEFAULTS, ...(stored ? checkStored(stored.settings) : given) };
  // Options that only repeat the stored ones must not disturb what is restored.
  const changes = Object.entries(given).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(first[name as keyof Settings]),
  );
  const engineClock = new EngineClock(clock);
  if (stored) engineClock.resumeAt(stored.time);
  return {
    methods: METHODS,
    inheritance: INHERITANCE,
    stored,
    link: (channel) => new SchedulerLink(channel, engineClock, warn, vocabulary),
    restorer: (link) => new SchedulerRestorer(link),
    first: (link) => applySettings(link, first),
    last: (link) => (changes.length > 0 ? applySettings(link, Object.fromEntries(changes)) : undefined),
  };
}

/** @internal */
export async function openScheduler(
  openChannel: () => Promise<Channel>,
  options?: SchedulerOptions,
): Promise<Scheduler> {
  return (await openOnWorker(planOf(options), openChannel)) as Scheduler;
}

/** @internal */
export function openSchedulerSync(
  channel: Channel,
  options?: SchedulerOptions,
  vocabulary?: Vocabulary,
  moreMethods?: Record<string, Method<SchedulerLink>>,
): SchedulerSync {
  return openSync(
    { ...planOf(options, vocabulary), methods: { ...METHODS, ...moreMethods } },
    channel,
  ) as SchedulerSync;
}

/** @internal For a dispatcher, which also writes commands itself. */
export function openLinkedScheduler(
  channel: Channel,
  options: SchedulerOptions,
  vocabulary: Vocabulary,
): { scheduler: SchedulerSync; link: SchedulerLink; stored: StoredState | undefined } {
  const plan = planOf(options, vocabulary);
  const link = plan.link(channel);
  return { scheduler: openSync({ ...plan, link: () => link }, channel) as SchedulerSync, link, stored: plan.stored };
}

/** A scheduler whose kernel runs in the calling thread. */
export function createSchedulerSync(options?: SchedulerOptions): SchedulerSync {
  return openSchedulerSync(new DirectChannel(), options);
}

/** A scheduler whose kernel runs on a worker thread. */
export function createScheduler(options?: SchedulerOptions): Promise<Scheduler> {
  return openScheduler(() => WorkerChannel.open(), options);
}

import { checkFields } from "../checks.js";
import { EngineClock } from "../engine/clock.js";
import { type Method, createFacade } from "../engine/facade.js";
import type { Channel } from "../kernel/channel.js";
import { DirectChannel } from "../kernel/direct-channel.js";
import { WorkerChannel } from "../kernel/worker-channel.js";
import { activateAgent, addAgent, agents, deactivateAgent, removeAgent, updateAgent } from "./agents.js";
import { explain } from "./explain.js";
import {
  activateFramework,
  addFramework,
  deactivateFramework,
  removeFramework,
  revive,
  suppress,
  updateFramework,
} from "./frameworks.js";
import { AllocatorLink } from "./link.js";
import { metrics } from "./metrics.js";
import { accept, allocate, decline, offers } from "./offers.js";
import { Restorer, type StoredState, blameSnapshot, openState } from "./restore.js";
import { roleTree, setQuota, setWeight } from "./roles.js";
import { SETTING_NAMES, type Settings, checkSettings } from "./settings.js";
import { snapshot } from "./snapshot.js";
import { adopt, release, tasks } from "./tasks.js";
import type { Allocator, AllocatorOptions, AllocatorSync } from "./types.js";

type Methods = {
  [Name in Exclude<keyof AllocatorSync, "close">]: Method<AllocatorLink, ReturnType<AllocatorSync[Name]>>;
};

const METHODS: Methods = {
  ...{ addAgent, updateAgent, removeAgent, deactivateAgent, activateAgent },
  ...{ addFramework, updateFramework, removeFramework, deactivateFramework, activateFramework, suppress, revive },
  ...{ setQuota, setWeight, allocate, accept, decline, release, adopt },
  ...{ agents, offers, tasks, roleTree, explain, metrics, snapshot },
};

interface Plan {
  clock: EngineClock;
  settings: Settings;
  stored: StoredState | undefined;
}

function checkOptions(options: unknown = {}): Plan {
  const { clock, restore, ...given } = checkFields("the options", options, [...SETTING_NAMES, "clock", "restore"]);
  const stored = restore === undefined ? undefined : openState(restore);
  const overrides = Object.entries(given).filter(([, value]) => value !== undefined);
  const settings = checkSettings({ ...stored?.settings, ...Object.fromEntries(overrides) });
  const engineClock = new EngineClock(clock);
  if (stored) engineClock.resumeAt(stored.time);
  return { clock: engineClock, settings, stored };
}

/** @internal */
export function openAllocatorSync(channel: Channel, options?: AllocatorOptions): AllocatorSync {
  const { clock, settings, stored } = checkOptions(options);
  const link = new AllocatorLink(channel, clock, settings);
  try {
    if (stored) new Restorer(link).run(stored);
  } catch (error) {
    blameSnapshot(error);
  }
  return createFacade(link, METHODS) as AllocatorSync;
}

/** An allocator whose kernel runs in the calling thread. */
export function createAllocatorSync(options?: AllocatorOptions): AllocatorSync {
  return openAllocatorSync(new DirectChannel(), options);
}

/** An allocator whose kernel runs on a worker thread. */
export async function createAllocator(options?: AllocatorOptions): Promise<Allocator> {
  const { clock, settings, stored } = checkOptions(options);
  const link = new AllocatorLink(await WorkerChannel.open(), clock, settings);
  const restorer = new Restorer(link);
  try {
    if (stored) restorer.run(stored);
    await Promise.all(restorer.outcomes);
  } catch (error) {
    await Promise.allSettled([...restorer.outcomes, link.channel.close()]);
    blameSnapshot(error);
  }
  return createFacade(link, METHODS) as Allocator;
}

import { isDeepStrictEqual } from "node:util";
import { FairlotError } from "../../engine/errors.js";
import { codeOf, messageOf, tolerating } from "../../system/failures.js";
import { Accounts } from "./account.js";
import { LocalAgent } from "./agent.js";
import { type Hierarchy, findHierarchies } from "./cgroups/hierarchies.js";
import type { Layout } from "./cgroups/layout.js";
import { tearDown } from "./cgroups/set-up.js";
import { detectResources } from "./detect.js";
import { discoverGpus, findDeviceMinors } from "./gpu/discover.js";
import { GpuInventory } from "./gpu/inventory.js";
import { isolate } from "./isolation.js";
import { Launcher } from "./launcher.js";
import { type AgentSettings, checkAgentOptions } from "./options.js";
import { checkPerf } from "./perf/sampler.js";
import { findTasks, removeOrphans } from "./recovery.js";
import { ResourceTracker } from "./resource-tracker.js";
import type { Agent, AgentInfo, AgentOptions } from "./types.js";
import { WorkDir } from "./work-dir.js";

/** The agents of this process, each under what shuts it down. One that is still starting is undefined. */
const agents = new Map<() => void, Agent | undefined>();
// For a program that ends without closing them.
process.on("exit", () => agents.forEach((_, shutDown) => shutDown()));

/** @internal For a command that owns the process, and whose user will not wait for grace periods. */
export function killAllTasksNow(): void {
  for (const agent of agents.values()) for (const task of agent?.tasks() ?? []) void task.kill({ graceSeconds: 0 });
}

/** Detects what this machine has, and takes over the tasks of any earlier agent on the same `workDir`. */
export async function startAgent(options: AgentOptions): Promise<Agent> {
  return startAgentIn(findHierarchies, options);
}

/** @internal */
export async function startAgentIn(find: () => Hierarchy[], options: AgentOptions): Promise<LocalAgent> {
  const settings = checkAgentOptions(options);
  let shutDown: (() => void) | undefined;
  try {
    const workDir = new WorkDir(settings.workDir);
    shutDown = shutDownOf(workDir);
    const agent = await open(settings, workDir, find, shutDown);
    agents.set(shutDown, agent);
    return agent;
  } catch (cause) {
    shutDown?.();
    if (cause instanceof FairlotError || codeOf(cause) === undefined) throw cause;
    throw new FairlotError("STORAGE_FAILED", `the agent cannot start: ${messageOf(cause)}`, { cause });
  }
}

function shutDownOf(workDir: WorkDir): () => void {
  const shutDown = (): void => {
    if (!agents.delete(shutDown)) return;
    workDir.layouts.forEach(isTornDown);
    workDir.close();
  };
  agents.set(shutDown, undefined);
  return shutDown;
}

/** An earlier agent's cgroups may be another user's. */
function isTornDown(layout: Layout): boolean {
  return tolerating(["EACCES", "EPERM", "EROFS"], () => tearDown(layout)) ?? false;
}

async function open(
  settings: AgentSettings,
  workDir: WorkDir,
  find: () => Hierarchy[],
  shutDown: () => void,
): Promise<LocalAgent> {
  const { stated, attributes, partition, perf, warn } = settings;
  const accounts = await Accounts.open(settings, workDir.folderOf(""));
  if (perf) await checkPerf(perf);
  const gpus = await findGpus(settings);
  const recovered = findTasks(workDir);
  await removeOrphans(workDir, recovered, warn);

  // Before the new ones are made, since they may be the same.
  const earlier = workDir.layouts.filter((layout) => !isTornDown(layout));
  const hierarchies = find();
  const { isolation, layout, roots } = isolate(settings, workDir.cgroupName, hierarchies, gpus.hasDevices);
  const layouts = [roots, ...earlier.filter((each) => !isDeepStrictEqual(each, roots))];
  workDir.save({ id: settings.id ?? workDir.id, layouts });

  const resources = detectResources(stated, workDir.path, gpus.ids.length, hierarchies);
  const info: AgentInfo = { id: workDir.id, resources, attributes, gpuDevices: gpus.offered, isolation };
  if (partition !== undefined) info.partition = partition;
  const launcher = new Launcher(settings, layout, gpus);
  const agent = new LocalAgent(info, {
    settings,
    workDir,
    tracker: new ResourceTracker(resources, gpus.ids),
    launcher,
    accounts,
    shutDown,
  });
  await agent.resume(recovered);
  return agent;
}

async function findGpus(settings: AgentSettings): Promise<GpuInventory> {
  const { stated, gpuDevices, nvidiaSmi, nvidiaSmiTimeoutSeconds, warn } = settings;
  const count = stated.names.has("gpus") ? stated.resources.get("gpus") : undefined;
  const deviceMinors = findDeviceMinors();
  if (count === 0) return new GpuInventory({ gpus: [], deviceMinors, warnings: [] }, count, gpuDevices);
  const discovery = await discoverGpus(nvidiaSmi, nvidiaSmiTimeoutSeconds, deviceMinors);
  discovery.warnings.forEach(warn);
  if (count !== undefined && discovery.gpus.length === 0) {
    warn({ code: "GPUS_UNCHECKED", message: `gpus:${count} is offered as stated, though no GPU was found` });
  }
  return new GpuInventory(discovery, count, gpuDevices);
}

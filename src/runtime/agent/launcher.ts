import { chmodSync, chownSync, closeSync, mkdirSync, openSync } from "node:fs";
import type { Session } from "../../system/session.js";
import type { Account } from "./account.js";
import type { Layout } from "./cgroups/layout.js";
import type { TaskCgroups } from "./cgroups/task-cgroups.js";
import type { GpuInventory } from "./gpu/inventory.js";
import type { Launch } from "./journal.js";
import type { AgentSettings } from "./options.js";
import type { Program } from "./program.js";
import { outputLimitOf } from "./relay.js";
import type { Allocation } from "./resource-tracker.js";
import type { StartedTask } from "./supervisor.js";
import type { TaskFiles } from "./task-files.js";
import { TaskOutput } from "./task-output.js";
import { type StartFault, whyUnrunnable } from "./unrunnable.js";
import { spawnWrapper } from "./wrapper.js";

const HARMLESS_VARIABLES = /^(?:PATH|LANG|LC_\w+|TZ|HOME|USER|LOGNAME)$/;

/** Starts tasks, in an order of steps that lets the next agent make sense of a death between any two. */
export class Launcher {
  constructor(
    private readonly settings: AgentSettings,
    readonly layout: Layout,
    private readonly gpus: GpuInventory,
  ) {}

  /** If it throws, nothing runs; but the files and the cgroups may be there. */
  start(
    id: string,
    program: Program,
    allocation: Allocation,
    files: TaskFiles,
    cgroups: TaskCgroups,
    account: Account | undefined,
  ): StartedTask {
    const { settings } = this;
    const { command, cwd = files.sandboxPath, timeoutSeconds, graceSeconds = settings.graceSeconds } = program;
    const { resources, gpus, gpuPart } = allocation;
    const launch: Launch = {
      ...{ id, resources: String(resources), gpus: [...gpus], gpuPart },
      ...{ startedAt: Date.now(), timeoutSeconds, graceSeconds, layout: this.layout },
    };
    const baseEnv = this.#baseEnv();
    if (account)
      Object.assign(baseEnv, { USER: account.name, LOGNAME: account.name, HOME: account.home ?? files.sandboxPath });
    const env = { ...program.env, ...variablesOf(id, allocation, files) };

    const opened: number[] = [];
    const kept = (descriptor: number): number => (opened.push(descriptor), descriptor);
    let wrapper: Session;
    let output: TaskOutput | undefined;
    try {
      mkdirSync(files.folder, 0o700);
      const journal = kept(files.journal.begin(launch));
      mkdirSync(files.sandboxPath, 0o700);
      for (const path of [files.stdoutPath, files.stderrPath]) kept(openSync(path, "ax", 0o600));
      if (account) handOver(files, account);
      cgroups.create({
        ...{ cpus: resources.get("cpus"), cpuQuota: settings.cpuQuota, memMiB: resources.get("mem") },
        maxProcesses: Math.min(program.maxProcesses ?? Infinity, settings.maxProcesses),
        deniedGpuMinors: this.gpus.minorsDeniedTo(gpus),
      });
      output = new TaskOutput(files, outputLimitOf(settings.maxOutputMiB, files.folder), account);
      const descriptors = { journal, ...output.ends };
      wrapper = spawnWrapper({ command, cwd, baseEnv, env, joinFiles: cgroups.joinFiles, account, descriptors });
      output.begin();
    } catch (error) {
      output?.close();
      throw error;
    } finally {
      for (const descriptor of opened) closeSync(descriptor);
    }
    const [name = "", path] = [command[0], program.env?.PATH ?? baseEnv.PATH];
    const diagnose = (): Promise<StartFault | undefined> => whyUnrunnable({ name, path, cwd, account });
    return { launch, journal: files.journal, cgroups, wrapper, output, diagnose, warn: settings.warn };
  }

  /** Fairlot's own variables, which may be secrets or describe another task, are never inherited. */
  #baseEnv(): NodeJS.ProcessEnv {
    const env: NodeJS.ProcessEnv = {};
    for (const name of Object.keys(process.env)) {
      const isInherited = this.settings.inheritEnv ? !/^fairlot_/i.test(name) : HARMLESS_VARIABLES.test(name);
      if (isInherited) env[name] = process.env[name];
    }
    return env;
  }
}

function handOver({ folder, sandboxPath, stdoutPath, stderrPath }: TaskFiles, { uid, gid }: Account): void {
  for (const path of [sandboxPath, stdoutPath, stderrPath]) chownSync(path, uid, gid);
  chmodSync(folder, 0o711);
}

function variablesOf(id: string, { gpus }: Allocation, files: TaskFiles): Record<string, string> {
  return {
    CUDA_VISIBLE_DEVICES: gpus.join(","),
    FAIRLOT_TASK_ID: id.replaceAll("\0", ""),
    FAIRLOT_SANDBOX: files.sandboxPath,
  };
}

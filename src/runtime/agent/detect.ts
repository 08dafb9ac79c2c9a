// What the machine has to offer.
import { statfsSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { UNIT } from "../../engine/resources/amount.js";
import { invalidResources } from "../../engine/resources/kind.js";
import { statedNames } from "../../engine/resources/parse.js";
import { Resources, type ResourcesInput } from "../../engine/resources/resources.js";
import { ownAllowance } from "./cgroups/allowance.js";
import { cpu } from "./cgroups/cpu.js";
import type { Hierarchy } from "./cgroups/hierarchies.js";
import { memory } from "./cgroups/memory.js";

const MIB = 2 ** 20;
const SYSTEM_MEM_MIB = 1024;
const SYSTEM_DISK_MIB = 5 * 1024;
const MOST_GPUS = 1024;

export interface StatedResources {
  resources: Resources;
  /** With those that are stated as 0, which `resources` does not keep. */
  names: ReadonlySet<string>;
}

export function checkStatedResources(input: unknown = ""): StatedResources {
  const resources = Resources.parse(input as ResourcesInput);
  const gpus = resources.get("gpus");
  if (!Number.isInteger(gpus) || gpus > MOST_GPUS) {
    const figures = { value: gpus, most: MOST_GPUS };
    invalidResources(`an agent's gpus must be a whole number up to ${MOST_GPUS}, not ${gpus}`, { figures });
  }
  return { resources, names: new Set(statedNames(input instanceof Resources ? input.toJSON() : input)) };
}

export function detectResources(
  stated: StatedResources,
  workDir: string,
  gpus: number,
  hierarchies: readonly Hierarchy[],
): Resources {
  const { blocks, bsize } = statfsSync(workDir);
  const memMiB = Math.min(totalmem() / MIB, ownAllowance(memory, hierarchies));
  const detected = {
    cpus: Math.floor(Math.min(availableParallelism(), ownAllowance(cpu, hierarchies)) * UNIT) / UNIT,
    mem: leaving(SYSTEM_MEM_MIB, memMiB),
    disk: leaving(SYSTEM_DISK_MIB, (blocks * bsize) / MIB),
    ports: "[31000-32000]",
    gpus,
  };
  return stated.resources.add(Object.fromEntries(Object.entries(detected).filter(([name]) => !stated.names.has(name))));
}

/** The system keeps that much, or half of a small amount. */
function leaving(kept: number, total: number): number {
  return Math.floor(Math.max(total - kept, total / 2));
}

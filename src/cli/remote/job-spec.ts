import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import type { Constraint } from "../../engine/common/types.js";
import { parseAmount } from "../../engine/resources/amount.js";
import { statedNames } from "../../engine/resources/parse.js";
import type { JobSpec } from "../../runtime/cluster/index.js";
import { DEFAULT_MEM } from "../../runtime/service/home.js";
import { JOB_FLAGS } from "./job-flags.js";

const DEFAULTS: Readonly<Record<string, string>> = { cpus: "1", mem: DEFAULT_MEM };

/** With those of `JOB_FLAGS` that a job takes as they are. */
export interface JobFlags extends Record<string, unknown> {
  id?: string;
  cpus?: number;
  mem?: string;
  gpus?: number;
  resources?: string;
  cwd?: string;
  constraint?: Constraint[];
}

/** It always has an id, so that it can be sent twice. */
export function jobSpecOf(command: string[], flags: JobFlags): JobSpec & { id: string } {
  const { id = `job-${randomBytes(6).toString("hex")}`, cwd, constraint } = flags;
  return {
    ...Object.fromEntries(Object.entries(JOB_FLAGS).map(([field, flag]) => [field, flags[flag.attributeName()]])),
    ...needsOf(flags),
    id,
    command,
    cwd: cwd && resolve(cwd),
    constraints: constraint && [constraint],
  };
}

function needsOf({ cpus, mem, gpus, resources = "" }: JobFlags): Pick<JobSpec, "resources" | "gpuShare"> {
  const stated = statedNames(resources);
  const gpuShare = gpus !== undefined && gpus > 0 && gpus < 1 ? gpus : undefined;
  const parts = Object.entries({ cpus, mem, gpus }).flatMap(([name, given]) => {
    if (stated.includes(name)) {
      if (given === undefined) return [];
      throw new Error(`${name} is in both --${name} and --resources; leave one out`);
    }
    const amount = given ?? DEFAULTS[name];
    if (amount === undefined || (name === "gpus" && gpuShare)) return [];
    parseAmount(name, String(amount));
    return `${name}:${amount}`;
  });
  return { resources: [...parts, resources].filter(Boolean).join(";"), gpuShare };
}

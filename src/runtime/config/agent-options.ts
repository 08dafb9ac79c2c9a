// An agent's options, as a section of a file. The library has the rules.
import { z } from "zod";
import { checkAgentOptions } from "../agent/options.js";
import type { AgentOptions } from "../agent/types.js";
import { checkWithLibrary, type Place } from "../../files/input-error.js";
import { fields, listOf, option, optional, resourcesInput, text, textsByName } from "../../files/schemas.js";
import type { Path } from "../../files/yaml-file.js";

/** The command chooses the other two. */
export type FileAgentOptions = Omit<AgentOptions, "workDir" | "onWarning">;

const TEXT_FIELDS: readonly unknown[] = ["id", "attributes", "partition", "runAs", "nvidiaSmi"];

/** Pass what it parses to `checkAgentSection`. */
export const agentSection = fields({
  id: optional(text),
  resources: optional(resourcesInput),
  attributes: optional(textsByName),
  partition: optional(text),
  isolation: option,
  cpuQuota: option,
  maxProcesses: option,
  graceSeconds: option,
  runAs: optional(text),
  inheritEnv: option,
  gpuDevices: optional(listOf(option)),
  nvidiaSmi: optional(text),
  nvidiaSmiTimeoutSeconds: option,
  perfEvents: optional(listOf(text)),
  perfIntervalSeconds: option,
  perfDurationSeconds: option,
  keepFinishedSeconds: option,
} satisfies Record<keyof FileAgentOptions, z.ZodType>);

/** For a format's `isText`. Here and below, paths start within the section. */
export function isAgentText(path: Path): boolean {
  return TEXT_FIELDS.includes(path[0]);
}

export function checkAgentSection(parsed: Record<string, unknown>, placeOf: (path: Path) => Place): FileAgentOptions {
  checkWithLibrary(parsed, (options) => checkAgentOptions({ ...options, workDir: "." }), placeOf);
  return parsed;
}

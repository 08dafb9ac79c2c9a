import {
  checkBetween,
  checkBoolean,
  checkChoice,
  checkFields,
  checkId,
  checkList,
  checkPositive,
  checkString,
  checkWholeBetween,
  mismatch,
} from "../../engine/checks.js";
import { checkAttributes } from "../../engine/common/constraints.js";
import type { Attributes } from "../../engine/common/types.js";
import { type Warning, checkOnWarning } from "../../engine/common/warning.js";
import { type StatedResources, checkStatedResources } from "./detect.js";
import type { PerfSettings } from "./perf/sampler.js";
import { checkGrace, checkPath } from "./program.js";

export const WEEK_SECONDS = 7 * 24 * 3600;
const DAY_SECONDS = 24 * 3600;

const FIELDS = [
  ...(["workDir", "id", "resources", "attributes", "partition", "isolation", "cpuQuota", "maxProcesses"] as const),
  ...(["graceSeconds", "runAs", "inheritEnv", "gpuDevices", "nvidiaSmi", "nvidiaSmiTimeoutSeconds"] as const),
  ...(["perfEvents", "perfIntervalSeconds", "perfDurationSeconds", "keepFinishedSeconds", "onWarning"] as const),
];

type Fields = Partial<Record<(typeof FIELDS)[number], unknown>>;

export interface AgentSettings {
  workDir: string;
  id: string | undefined;
  stated: StatedResources;
  attributes: Attributes;
  partition: string | undefined;
  isolation: "auto" | "cgroups" | "none";
  cpuQuota: boolean;
  maxProcesses: number;
  graceSeconds: number;
  runAs: string | undefined;
  inheritEnv: boolean;
  gpuDevices: (number | string)[] | undefined;
  nvidiaSmi: string;
  nvidiaSmiTimeoutSeconds: number;
  perf: PerfSettings | undefined;
  keepFinishedSeconds: number;
  warn: (warning: Warning) => void;
}

export function checkAgentOptions(options: unknown): AgentSettings {
  const fields = checkFields("the agent's options", options, FIELDS);
  const { isolation = "auto", cpuQuota = true, maxProcesses = 16_384, graceSeconds = 5, inheritEnv = true } = fields;
  const { nvidiaSmi = "nvidia-smi", nvidiaSmiTimeoutSeconds = 30, keepFinishedSeconds = WEEK_SECONDS } = fields;
  const { id, partition, runAs, gpuDevices } = fields;
  return {
    workDir: checkPath("workDir", fields.workDir),
    id: id === undefined ? id : checkId("the agent's id", id),
    stated: checkStatedResources(fields.resources),
    attributes: Object.fromEntries(checkAttributes(fields.attributes)),
    partition: partition === undefined ? partition : checkString("partition", partition),
    isolation: checkChoice("isolation", isolation, ["auto", "cgroups", "none"]),
    cpuQuota: checkBoolean("cpuQuota", cpuQuota),
    maxProcesses: checkWholeBetween("maxProcesses", maxProcesses, 1, Infinity),
    graceSeconds: checkGrace(graceSeconds),
    runAs: runAs === undefined ? runAs : checkPath("runAs", runAs),
    inheritEnv: checkBoolean("inheritEnv", inheritEnv),
    gpuDevices: gpuDevices === undefined ? gpuDevices : checkList("gpuDevices", gpuDevices, checkGpuName),
    nvidiaSmi: checkPath("nvidiaSmi", nvidiaSmi),
    nvidiaSmiTimeoutSeconds: checkPeriod("nvidiaSmiTimeoutSeconds", nvidiaSmiTimeoutSeconds, DAY_SECONDS),
    perf: checkPerfOptions(fields),
    keepFinishedSeconds: checkBetween("keepFinishedSeconds", keepFinishedSeconds, 0, Infinity),
    warn: checkOnWarning(fields.onWarning),
  };
}

/** The options of `close`. Returns whether to kill. */
export function checkCloseOptions(options: unknown = {}): boolean {
  const { kill = false } = checkFields("the options", options, ["kill"]);
  return checkBoolean("kill", kill);
}

function checkPeriod(what: string, seconds: unknown, most: number): number {
  return checkBetween(what, checkPositive(what, seconds), 0.001, most);
}

function checkGpuName(value: unknown): number | string {
  return typeof value === "string" ? value : checkWholeBetween("a GPU's index", value, 0, Infinity);
}

function checkEvent(value: unknown): string {
  // A comma would shift the fields of perf's output.
  if (typeof value === "string" && /^\w[\w.:/=-]*$/.test(value)) return value;
  return mismatch("each of perfEvents", 'the name of one event, such as "task-clock"', value);
}

function checkPerfOptions(fields: Fields): PerfSettings | undefined {
  const { perfEvents = [], perfIntervalSeconds = 60 } = fields;
  const events = [...new Set(checkList("perfEvents", perfEvents, checkEvent))];
  const intervalSeconds = checkPeriod("perfIntervalSeconds", perfIntervalSeconds, DAY_SECONDS);
  const { perfDurationSeconds = Math.min(10, intervalSeconds) } = fields;
  const durationSeconds = checkPeriod("perfDurationSeconds", perfDurationSeconds, DAY_SECONDS);
  if (durationSeconds > intervalSeconds) {
    mismatch("perfDurationSeconds", `at most perfIntervalSeconds, which is ${intervalSeconds}`, durationSeconds);
  }
  return events.length === 0 ? undefined : { events, intervalSeconds, durationSeconds };
}

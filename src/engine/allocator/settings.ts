import { checkBoolean, checkChoice, checkInteger, checkList, checkPositive, checkString } from "../checks.js";
import type { Quantities } from "../resources/bundle.js";
import { checkResourceName } from "../resources/kind.js";
import { quantitiesFrom } from "../resources/resources.js";

export const SETTING_NAMES = [
  "seed",
  "agentOrder",
  "minAllocatable",
  "fairnessExcludes",
  "filterGpuAgents",
  "offerTimeoutSeconds",
] as const;

export type SettingsInput = Partial<Record<(typeof SETTING_NAMES)[number], unknown>>;

/** The options that decide, and that a snapshot keeps. */
export interface Settings {
  seed: number;
  agentOrder: "shuffled" | "joined";
  minAllocatable: Quantities[];
  fairnessExcludes: string[];
  filterGpuAgents: boolean;
  offerTimeoutSeconds: number | undefined;
}

export function checkFloor(value: unknown): Quantities[] {
  return checkList("minAllocatable", value, (alternative) => quantitiesFrom("minAllocatable", alternative));
}

export function checkSettings({
  seed = 1,
  agentOrder = "shuffled",
  minAllocatable = ["cpus:0.01", "mem:32"],
  fairnessExcludes = [],
  filterGpuAgents = true,
  offerTimeoutSeconds: timeout,
}: SettingsInput): Settings {
  const checkName = (name: unknown): string => checkResourceName(checkString("a name in fairnessExcludes", name));
  return {
    seed: checkInteger("seed", seed),
    agentOrder: checkChoice("agentOrder", agentOrder, ["shuffled", "joined"]),
    minAllocatable: checkFloor(minAllocatable),
    fairnessExcludes: checkList("fairnessExcludes", fairnessExcludes, checkName),
    filterGpuAgents: checkBoolean("filterGpuAgents", filterGpuAgents),
    offerTimeoutSeconds:
      timeout === undefined || timeout === Infinity ? undefined : checkPositive("offerTimeoutSeconds", timeout),
  };
}

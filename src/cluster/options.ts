import { type AgentSettings, WEEK_SECONDS, checkAgentOptions } from "../agent/options.js";
import { checkPath } from "../agent/program.js";
import type { AgentOptions } from "../agent/types.js";
import { checkBetween, checkFields, checkRecord, mismatch } from "../checks.js";
import { checkOnWarning } from "../engine/warning.js";
import { FairlotError } from "../errors.js";
import { createSchedulerSync } from "../scheduler/create.js";
import type { SchedulerSettings } from "../scheduler/option-types.js";
import { SETTING_NAMES } from "../scheduler/settings.js";
import type { ControlSettings } from "./control/controller.js";
import { checkName } from "./job-request.js";
import type { Job } from "./types.js";

const FIELDS = ["workDir", "agent", "keepFinishedSeconds", "onChange", "onWarning"] as const;
const AGENT_GRACE_SECONDS = 60;
/** Whoever waits for a job must get to see its end. */
const LEAST_KEEP_SECONDS = 0.1;

export interface ClusterSettings extends ControlSettings {
  workDir: string | undefined;
  /** Its `workDir` is the cluster's unless it has one. */
  agent: Partial<AgentOptions> | undefined;
  onChange: ((job: Job) => void) | undefined;
}

export function checkClusterOptions(options: unknown = {}): ClusterSettings {
  const fields = checkFields("the cluster's options", options, [...FIELDS, ...SETTING_NAMES]);
  const { workDir, agent = {}, keepFinishedSeconds: keep = WEEK_SECONDS, onChange, onWarning, ...scheduler } = fields;
  if (onChange !== undefined && typeof onChange !== "function") mismatch("onChange", "a function", onChange);
  const keepFinishedSeconds = Math.max(LEAST_KEEP_SECONDS, checkBetween("keepFinishedSeconds", keep, 0, Infinity));
  const warn = checkOnWarning(onWarning);
  return {
    workDir: workDir === undefined ? workDir : checkPath("workDir", workDir),
    agent: agent === false ? undefined : checkOwnAgent(agent, { keepFinishedSeconds, warn }),
    scheduler: checkSchedulerSettings(scheduler),
    onChange: onChange as ClusterSettings["onChange"],
    agentGraceSeconds: AGENT_GRACE_SECONDS,
    keepFinishedSeconds,
    warn,
  };
}

function checkOwnAgent(
  value: unknown,
  shared: Pick<AgentSettings, "keepFinishedSeconds" | "warn">,
): Partial<AgentOptions> {
  const stated = Object.entries(checkRecord("agent, unless it is false,", value)).filter(
    ([, each]) => each !== undefined,
  );
  const options = {
    keepFinishedSeconds: shared.keepFinishedSeconds,
    onWarning: shared.warn,
    ...Object.fromEntries(stated),
  };
  const { id } = checkAgentOptions({ workDir: ".", ...options });
  if (id !== undefined) checkName("the agent's id", id);
  return options;
}

/** By trying them, before anything is touched. */
function checkSchedulerSettings(fields: object): SchedulerSettings {
  const settings = fields as SchedulerSettings;
  createSchedulerSync({ ...settings, onWarning: () => undefined }).close();
  if (settings.calculator !== "memory") return { ...settings };
  const message = 'calculator: "memory" would give agents more cpus than they have; use "dominant" or "exact"';
  throw new FairlotError("INVALID_CONFIGURATION", message);
}

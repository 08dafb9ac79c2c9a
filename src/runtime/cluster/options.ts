import { type AgentSettings, WEEK_SECONDS, checkAgentOptions } from "../agent/options.js";
import { checkPath } from "../agent/program.js";
import type { AgentOptions } from "../agent/types.js";
import { checkBetween, checkFields, checkRecord, checkWholeBetween, mismatch } from "../../engine/checks.js";
import { checkOnWarning } from "../../engine/common/warning.js";
import { SETTING_NAMES } from "../../engine/scheduler/settings.js";
import type { ControlSettings } from "./control/controller.js";
import { checkName } from "./job-request.js";
import { type Policy, checkPolicy } from "./policy.js";
import { PATIENCE_MS, TRY_MS } from "./store/etcd/limits.js";
import { type EtcdSettings, checkEtcdOptions } from "./store/etcd/options.js";
import type { Job } from "./types.js";

const FIELDS = [
  ...(["workDir", "agent", "etcd", "keepFinishedSeconds", "maxOpenJobs", "maxFinishedJobs"] as const),
  ...(["agentGraceSeconds", "onChange", "onWarning"] as const),
];
const MOST_JOBS = 100_000;
/** Whoever waits for a job must get to see its end. */
const LEAST_KEEP_SECONDS = 0.1;
/** A submission whose answer is lost is sent again for this long, and would bring a forgotten job back. */
const LEAST_SHARED_KEEP_SECONDS = (PATIENCE_MS + TRY_MS) / 1000;

export interface ClusterSettings extends ControlSettings {
  workDir: string | undefined;
  /** Its `workDir` is the cluster's unless it has one. */
  agent: Partial<AgentOptions> | undefined;
  etcd: EtcdSettings | undefined;
  /** Without one, the stored one stands. */
  policy: Policy | undefined;
  maxOpenJobs: number;
  onChange: ((job: Job) => void) | undefined;
}

export function checkClusterOptions(options: unknown = {}): ClusterSettings {
  const fields = checkFields("the cluster's options", options, [...FIELDS, ...SETTING_NAMES]);
  const { workDir, agent = {}, etcd, keepFinishedSeconds: keep = WEEK_SECONDS, onChange, onWarning, ...rest } = fields;
  const { maxOpenJobs = MOST_JOBS, maxFinishedJobs = MOST_JOBS, agentGraceSeconds = 60, ...scheduler } = rest;
  if (onChange !== undefined && typeof onChange !== "function") mismatch("onChange", "a function", onChange);
  const leastKeepSeconds = etcd === undefined ? LEAST_KEEP_SECONDS : LEAST_SHARED_KEEP_SECONDS;
  const keepFinishedSeconds = Math.max(leastKeepSeconds, checkBetween("keepFinishedSeconds", keep, 0, Infinity));
  const warn = checkOnWarning(onWarning);
  return {
    workDir: workDir === undefined ? workDir : checkPath("workDir", workDir),
    agent: agent === false ? undefined : checkOwnAgent(agent, { keepFinishedSeconds, warn }),
    etcd: etcd === undefined ? etcd : checkEtcdOptions(etcd),
    policy: Object.values(scheduler).some((each) => each !== undefined) ? checkPolicy(scheduler) : undefined,
    onChange: onChange as ClusterSettings["onChange"],
    maxOpenJobs: checkWholeBetween("maxOpenJobs", maxOpenJobs, 1, Infinity),
    maxFinishedJobs: checkWholeBetween("maxFinishedJobs", maxFinishedJobs, 0, Infinity),
    agentGraceSeconds: checkBetween("agentGraceSeconds", agentGraceSeconds, 0, Infinity),
    keepFinishedSeconds,
    leastKeepSeconds,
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

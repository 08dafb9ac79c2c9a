import { type AgentSettings, WEEK_SECONDS, checkAgentOptions } from "../agent/options.js";
import { checkPath } from "../agent/program.js";
import type { AgentOptions } from "../agent/types.js";
import { checkFunction, checkRecord } from "../../engine/checks.js";
import { checkOnWarning } from "../../engine/common/warning.js";
import { at } from "../../engine/errors.js";
import { between, objectOf, selfNamed, unchecked, wholeBetween } from "../../engine/fields.js";
import { SETTING_NAMES } from "../../engine/scheduler/settings.js";
import type { Schema } from "../schema.js";
import type { ControlSettings } from "./control/controller.js";
import { checkName } from "./job-spec.js";
import { type Policy, checkPolicy } from "./policy.js";
import { AGENT_GRACE_SECONDS } from "./records.js";
import { PATIENCE_MS, TRY_MS } from "./store/etcd/limits.js";
import { type EtcdSettings, checkEtcdOptions } from "./store/etcd/options.js";
import type { ClusterOptions, Job } from "./types.js";

const MOST_JOBS = 100_000;
/** Whoever waits for a job must get to see its end. */
const LEAST_KEEP_SECONDS = 0.1;
/** A submission whose answer is lost is sent again for this long, and would bring a forgotten job back. */
const LEAST_SHARED_KEEP_SECONDS = (PATIENCE_MS + TRY_MS) / 1000;

export const LIMITS_SCHEMA = {
  keepFinishedSeconds: { syntax: "number", check: between(0, Infinity), default: WEEK_SECONDS },
  maxOpenJobs: { syntax: "integer", check: wholeBetween(1, Infinity), default: MOST_JOBS },
  maxFinishedJobs: { syntax: "integer", check: wholeBetween(0, Infinity), default: MOST_JOBS },
  agentGraceSeconds: { syntax: "number", check: between(0, Infinity), default: AGENT_GRACE_SECONDS },
} satisfies Partial<Schema<ClusterOptions>>;

const checkOptions = objectOf({
  workDir: checkPath,
  agent: unchecked,
  etcd: selfNamed(checkEtcdOptions),
  ...LIMITS_SCHEMA,
  onChange: checkFunction,
  onWarning: unchecked,
  ...(Object.fromEntries(SETTING_NAMES.map((name) => [name, unchecked])) as object),
});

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
  const {
    workDir,
    agent = {},
    etcd,
    keepFinishedSeconds: keep,
    onChange,
    onWarning,
    ...rest
  } = checkOptions("the cluster's options", options);
  const { maxOpenJobs, maxFinishedJobs, agentGraceSeconds, ...scheduler } = rest;
  const leastKeepSeconds = etcd === undefined ? LEAST_KEEP_SECONDS : LEAST_SHARED_KEEP_SECONDS;
  const shared = { keepFinishedSeconds: Math.max(leastKeepSeconds, keep), warn: checkOnWarning(onWarning) };
  return {
    ...{ workDir, etcd, onChange, maxOpenJobs, maxFinishedJobs, agentGraceSeconds, leastKeepSeconds, ...shared },
    agent: agent === false ? undefined : at("agent", () => checkOwnAgent(agent, shared)),
    policy: Object.keys(scheduler).length > 0 ? checkPolicy(scheduler) : undefined,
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
  if (id !== undefined) at("id", () => checkName("the agent's id", id));
  return options;
}

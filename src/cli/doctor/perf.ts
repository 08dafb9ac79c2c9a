import { setTimeout as sleep } from "node:timers/promises";
import { type Agent, type AgentInfo, startAgent } from "../../runtime/agent/index.js";
import { FairlotError, type Warning } from "../../index.js";
import { findProgram } from "../../system/programs.js";
import { trialResources } from "./trial.js";

/** A software event, which virtual machines have too. */
const EVENT = "task-clock";
const POLL_MS = 50;
/** Only a busy task has events to count. It ends by itself, in case this command is killed. */
const BUSY = [process.execPath, "-e", "for (const end = Date.now() + 10_000; Date.now() < end; );"];

const INSTALL = "install perf (on Debian, linux-perf; on Ubuntu, linux-tools-generic)";
const PERMIT = "run as root, or set kernel.perf_event_paranoid to 0; in a container, give it CAP_PERFMON";

export type PerfFinding = { ok: true } | { ok: false; cause: string; mend: string };

/** Starts a second agent, with `perfEvents`, and waits for a real sample. */
export async function tryPerf(workDir: string, info: AgentInfo): Promise<PerfFinding> {
  const missing = info.isolation.missing.find(({ feature }) => feature === "perf");
  if (missing) return { ok: false, cause: `tasks have no cgroup for perf: ${missing.cause}`, mend: missing.mend };
  if (findProgram("perf", process.env.PATH, ".") === undefined)
    return { ok: false, cause: "perf is not installed", mend: INSTALL };
  const cause = await whyNoSample(workDir, info);
  return cause === undefined
    ? { ok: true }
    : { ok: false, cause, mend: /--version|too old/.test(cause) ? INSTALL : PERMIT };
}

async function whyNoSample(workDir: string, info: AgentInfo): Promise<string | undefined> {
  let failure: string | undefined;
  const onWarning = ({ code, message }: Warning): void => {
    if (code === "PERF_SAMPLE_FAILED") failure = message;
  };
  let agent: Agent | undefined;
  try {
    // Stating no GPUs spares a second call of nvidia-smi.
    agent = await startAgent({
      workDir,
      resources: "gpus:0",
      perfEvents: [EVENT],
      perfIntervalSeconds: 0.1,
      onWarning,
    });
    const task = await agent.launch({ id: "perf", command: BUSY, resources: trialResources(info), graceSeconds: 0 });
    while (task.state === "TASK_RUNNING" && failure === undefined) {
      if (Object.values(task.usage().perf?.counts ?? {}).some((count) => count > 0)) return undefined;
      await sleep(POLL_MS);
    }
    return failure ?? `perf counted no ${EVENT} for a busy task`;
  } catch (error) {
    if (error instanceof FairlotError && error.code === "PERF_UNAVAILABLE") return error.message;
    throw error;
  } finally {
    await agent?.close({ kill: true });
  }
}

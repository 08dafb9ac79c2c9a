import type { Agent, AgentInfo, Usage } from "../../runtime/agent/index.js";
import { lastLines } from "../last-lines.js";

const GREETING = "hello";

export interface Trial {
  ok: boolean;
  /** What went wrong. */
  message?: string | undefined;
  usage: Usage;
}

/** Little enough for any machine. */
export function trialResources({ resources }: AgentInfo): { cpus: number; mem: number } {
  return { cpus: Math.min(1, resources.get("cpus")), mem: Math.min(128, resources.get("mem")) };
}

/** Runs a task the whole way, from its cgroups to its output. */
export async function runTrial(agent: Agent): Promise<Trial> {
  const resources = trialResources(agent.info);
  const task = await agent.launch({ id: "trial", command: ["echo", GREETING], resources, timeoutSeconds: 10 });
  const { state, message = "its output did not arrive", usage } = await task.finished;
  if (state === "TASK_FINISHED" && lastLines(task.stdoutPath)[0] === GREETING) return { ok: true, usage };
  return { ok: false, message: [message, ...lastLines(task.stderrPath)].join("; "), usage };
}

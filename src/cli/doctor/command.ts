import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startAgent } from "../../runtime/agent/index.js";
import type { Warning } from "../../index.js";
import { Interruption } from "../signals.js";
import { type CommandResult, printableJson } from "../terminal.js";
import { tryPerf } from "./perf.js";
import { type Findings, formatFindings } from "./report.js";
import { runTrial } from "./trial.js";

export interface DoctorFlags {
  json?: boolean;
}

export async function doctorCommand(flags: DoctorFlags): Promise<CommandResult> {
  const workDir = mkdtempSync(join(tmpdir(), "fairlot-doctor-"));
  // Each step has a time limit, so a signal can wait for the clean-up.
  const interruption = new Interruption();
  try {
    const findings = await examine(workDir);
    // The signal may have reached perf or nvidia-smi too, which makes the findings false.
    if (interruption.status) return { output: "", status: interruption.status };
    const { agent, trial } = findings;
    const json = { ...findings, agent: { ...agent, resources: String(agent.resources) } };
    return { output: flags.json ? `${printableJson(json)}\n` : formatFindings(findings), status: Number(!trial.ok) };
  } finally {
    rmSync(workDir, { recursive: true, force: true });
    interruption.close();
  }
}

async function examine(workDir: string): Promise<Findings> {
  const warnings: Warning[] = [];
  const agent = await startAgent({ workDir, onWarning: (warning) => warnings.push(warning) });
  const trial = await runTrial(agent).finally(() => agent.close({ kill: true }));
  return { agent: agent.info, warnings, perf: await tryPerf(workDir, agent.info), trial };
}

import type { AgentInfo, Gpu, Isolation } from "../../runtime/agent/index.js";
import type { Warning } from "../../index.js";
import { table } from "../table.js";
import { printable } from "../terminal.js";
import { formatDuration, formatQuantities, formatSize } from "../../wording/text.js";
import type { PerfFinding } from "./perf.js";
import type { Trial } from "./trial.js";

export interface Findings {
  agent: AgentInfo;
  warnings: Warning[];
  perf: PerfFinding;
  trial: Trial;
}

const PURPOSES: Record<Isolation["enforced"][number], string> = {
  cpu: "a task is held to its cpus",
  memory: "a task is held to its mem",
  pids: "a task is held to maxProcesses",
  kill: "no process outlives its task",
  devices: "a task can open only its own GPUs",
  perf: "each task has a cgroup for perf",
};

export function formatFindings({ agent, warnings, perf, trial }: Findings): string {
  const sections = [
    lines(`Agent: ${agent.id}`, `Resources: ${describeResources(agent)}`),
    gpuTable(agent.gpuDevices) || "GPUs: none",
    lines(`Cgroups: ${agent.isolation.version ?? "none"}`, ...describeIsolation(agent.isolation)),
    perf.ok
      ? "Perf: counts events"
      : lines("Perf: cannot count events, which only perfEvents needs", ...advice(perf, "  ")),
    lines(...warnings.map(({ message }) => `Warning: ${message}`)),
    lines(`Trial task: ${describeTrial(trial)}`),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function lines(...texts: string[]): string {
  return texts.map(printable).join("\n");
}

/** Ports are shown as a job asks for them: by their numbers, not by how many. */
function describeResources({ resources }: AgentInfo): string {
  const amounts = Object.entries(resources.quantities()).filter(([name]) => name !== "ports");
  const ports = String(resources)
    .split(";")
    .filter((part) => part.startsWith("ports:"));
  return [formatQuantities(amounts), ...ports].join(" ");
}

function advice({ cause, mend }: { cause: string; mend: string }, indent: string): string[] {
  return [`${indent}cause: ${cause}`, `${indent}mend: ${mend}`];
}

function gpuTable(gpus: readonly Gpu[]): string {
  const rows = gpus.map(({ index, name, uuid, minor, memoryMiB }) => [
    ...[String(index), name ?? "-", uuid, String(minor ?? "-")],
    memoryMiB === undefined ? "-" : formatSize(memoryMiB),
  ]);
  return table(["GPU", "name", "UUID", "minor", "memory"], ["r", "l", "l", "r", "r"], rows);
}

function describeIsolation({ enforced, missing }: Isolation): string[] {
  const row = (verdict: string, feature: keyof typeof PURPOSES): string =>
    `  ${feature.padEnd(9)}${verdict.padEnd(14)}${PURPOSES[feature]}`;
  return [
    ...enforced.map((feature) => row("enforced", feature)),
    ...missing.flatMap((lack) => [row("NOT enforced", lack.feature), ...advice(lack, "    ")]),
  ];
}

function describeTrial({ ok, message = "", usage }: Trial): string {
  return ok ? `finished in ${formatDuration(usage.wallSeconds)}` : `failed: ${message}`;
}

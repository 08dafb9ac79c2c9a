import type { UsageReport } from "../../runtime/service/routes/usage.js";
import { queueName } from "../../wording/jobs.js";
import { table } from "../table.js";
import { type CommandResult, printable } from "../terminal.js";
import { type JsonFlag, lines, present } from "./answer.js";
import type { Client } from "./client.js";

interface UsageFlags extends JsonFlag {
  from?: string;
  to?: string;
  user?: string;
  queue?: string;
  csv?: boolean;
}

export async function usageCommand(client: Client, flags: UsageFlags): Promise<CommandResult> {
  const { from, to, user, queue } = flags;
  const report = await client.json<UsageReport>({ path: ["usage"], query: { from, to, user, queue } });
  return flags.csv ? { output: csvOf(report), status: 0 } : present(report, flags, () => describe(report));
}

function describe({ from, to, usage }: UsageReport): string[] {
  if (usage.length === 0) return [lines(`Nothing ran from ${from} to ${to} (UTC).`)];
  const total = (field: "gpuHours" | "cpuHours"): string => usage.reduce((sum, row) => sum + row[field], 0).toFixed(2);
  const rows = usage.map((row) => [row.user, queueName(row.queue), row.gpuHours.toFixed(2), row.cpuHours.toFixed(2)]);
  return [
    table(["user", "queue", "GPU-hours", "cpu-hours"], ["l", "l", "r", "r"], rows),
    lines(`From ${from} to ${to} (UTC): ${total("gpuHours")} GPU-hours and ${total("cpuHours")} cpu-hours.`),
  ];
}

function csvOf({ from, to, usage }: UsageReport): string {
  const rows = usage.map(({ user, queue, gpuHours, cpuHours }) =>
    [from, to, cellOf(user), cellOf(queue), gpuHours.toFixed(6), cpuHours.toFixed(6)].join(),
  );
  return `${["from,to,user,queue,gpu_hours,cpu_hours", ...rows].join("\n")}\n`;
}

/** A spreadsheet would run a cell that starts as a formula does, even in quotes. */
function cellOf(name: string): string {
  const text = printable(name).replace(/^(?=\s*[=+\-@])/, "'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

import type { Reason, RoleNode } from "../../index.js";
import { table } from "../table.js";
import { printable } from "../terminal.js";
import { formatQuantities, plural } from "../../wording/text.js";
import type { Capacity } from "./capacity.js";
import type { FrameworkResult } from "./launch.js";

export interface Report {
  capacity: Capacity;
  fairnessExcludes: readonly string[];
  roleTree: RoleNode;
  frameworks: (FrameworkResult & { reasons: readonly Reason[] })[];
  cycles: number;
  elapsedMs: number;
}

export function formatReport(report: Report): string {
  const { capacity, frameworks, cycles, elapsedMs } = report;
  const launched = frameworks.reduce((sum, framework) => sum + framework.launched, 0);
  const sections = [
    printable(`Cluster: ${plural(capacity.agents, "agent")} with ${formatQuantities(capacity.totals)}`),
    roleTable(report),
    unusedRoles(report.roleTree),
    frameworkTable(report),
    ...frameworks.filter(({ pending }) => pending > 0).map((framework) => waiting(framework, capacity)),
    `Launched ${plural(launched, "task")} in ${plural(cycles, "cycle")}, which took ${elapsedMs.toFixed(1)} ms.`,
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function roleTable({ roleTree, capacity, fairnessExcludes }: Report): string {
  const rows = descendants(roleTree).map((node) => {
    const held = heldBy(node);
    const shares = [...held]
      .filter(([name]) => !fairnessExcludes.includes(name))
      .map(([name, amount]) => amount / (capacity.totals.get(name) ?? Infinity));
    return [
      node.role,
      String(node.weight),
      `${(100 * Math.max(0, ...shares)).toFixed(1)}%`,
      formatQuantities(held),
      formatQuantities(Object.entries(node.guarantees)),
      formatQuantities(Object.entries(node.limits)),
    ];
  });
  return table(["role", "weight", "share", "held", "guarantee", "limit"], ["l", "r", "r", "l", "l", "l"], rows);
}

/** Often a misspelling, in which case the role's quota or weight does not apply to anyone. */
function unusedRoles(root: RoleNode): string {
  const isUnused = (node: RoleNode): boolean => node.children.length === 0 && node.frameworks.length === 0;
  const roles = descendants(root).filter(isUnused);
  return roles.length > 0 ? printable(`No framework is in: ${roles.map((node) => node.role).join(", ")}`) : "";
}

function descendants({ children }: RoleNode): RoleNode[] {
  return children.flatMap((child) => [child, ...descendants(child)]);
}

function heldBy(node: RoleNode): Map<string, number> {
  const held = new Map(Object.entries(node.offered_or_allocated_unreserved_nonrevocable_quantities));
  for (const [name, amount] of Object.entries(node.offered_or_allocated_reserved_quantities)) {
    held.set(name, (held.get(name) ?? 0) + amount);
  }
  return held;
}

function frameworkTable({ frameworks }: Report): string {
  const rows = frameworks.map(({ workload: { spec, task }, launched, pending }) => [
    spec.id,
    spec.roles.join(", "),
    formatQuantities(Object.entries(task.quantities())),
    String(launched),
    String(pending),
  ]);
  return table(["framework", "roles", "task", "launched", "pending"], ["l", "l", "l", "r", "r"], rows);
}

function waiting({ workload, pending, reasons }: Report["frameworks"][number], { totals }: Capacity): string {
  // Nearly always a misspelling, which the allocator can only report as too little free.
  const absent = Object.keys(workload.task.quantities()).filter((name) => !totals.has(name));
  const causes = [...absent.map((name) => `no agent has any ${name}`), ...reasons.map(describeReason)];
  const lines = [
    `${workload.spec.id} has ${plural(pending, "task")} waiting:`,
    ...causes.map((cause) => `  - ${cause}`),
  ];
  return lines.map(printable).join("\n");
}

/** The allocator words a refusal by when it ends, which means nothing here: the cause is that the task did not fit. */
function describeReason({ code, message, agents }: Reason): string {
  if (code !== "REFUSED") return message;
  return `on ${plural(agents, "agent")} enough is free, but not the very ports, disks or reservations that the task needs`;
}

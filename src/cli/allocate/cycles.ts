import type { AllocatorSync, Offer, Reason } from "../../index.js";
import type { Capacity } from "./capacity.js";
import type { Cluster } from "./cluster.js";
import { ProgressiveFilling } from "./filling.js";
import { fitTasks } from "./fit.js";
import { type FrameworkResult, NO_REFUSAL, launch } from "./launch.js";

/** Any refusal lasts for the whole run, since the clock stands still. */
const FOR_GOOD = { refuseSeconds: 3600 };

export interface Run {
  frameworks: FrameworkResult[];
  cycles: number;
}

export function runCycles(allocator: AllocatorSync, cluster: Cluster, capacity: Capacity): Run {
  const frameworks = cluster.workloads.map((workload) => ({ workload, launched: 0, pending: workload.tasks }));
  const cycles = new ProgressiveFilling(allocator, cluster, capacity, frameworks).run();
  return { frameworks, cycles: cycles + settle(allocator, frameworks) };
}

/**
 * Answers offers to all until a cycle makes none, so that the allocator has the last word on what still waits, and can
 * explain it. It gets there because each answer launches a task, or refuses a bundle that is never offered again.
 */
function settle(allocator: AllocatorSync, frameworks: readonly FrameworkResult[]): number {
  const byId = new Map(frameworks.map((framework) => [framework.workload.spec.id, framework]));
  let cycles = 1;
  for (let offers = allocator.allocate(); offers.length > 0; offers = allocator.allocate(), cycles++) {
    for (const offer of offers) {
      const framework = byId.get(offer.frameworkId);
      if (framework?.pending) answer(allocator, offer, framework);
      else allocator.decline(offer.id, NO_REFUSAL);
    }
  }
  return cycles;
}

function answer(allocator: AllocatorSync, offer: Offer, framework: FrameworkResult): void {
  const { task, tasksPerOffer, spec } = framework.workload;
  const tasks = fitTasks(task, offer.resources, Math.min(tasksPerOffer, framework.pending));
  if (tasks.length > 0) launch(allocator, offer, framework, tasks);
  else allocator.decline(offer.id, FOR_GOOD);
  if (framework.pending === 0) allocator.suppress(spec.id);
}

/** Why a framework's tasks wait. Only finished frameworks are suppressed, so suppression hides no cause. */
export function whyWaiting(allocator: AllocatorSync, { workload, pending }: FrameworkResult): Reason[] {
  return pending > 0 ? allocator.explain(workload.spec.id) : [];
}

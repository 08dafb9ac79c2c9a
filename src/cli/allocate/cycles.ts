import { InputError } from "../../files/input-error.js";
import type { Allocator, Offer, Operation, Reason } from "../../index.js";
import type { Workload } from "./cluster.js";
import { fitTasks } from "./fit.js";

/** Any refusal lasts for the whole run, since the clock stands still. */
const FOR_GOOD = { refuseSeconds: 3600 };
const NO_REFUSAL = { refuseSeconds: 0 };

export interface FrameworkResult {
  workload: Workload;
  launched: number;
  pending: number;
}

export interface Run {
  frameworks: FrameworkResult[];
  cycles: number;
}

/**
 * Answers offers until a cycle makes none. Nothing is on offer during that cycle, so whatever still waits does not fit
 * within the rules. It gets there because each answer launches a task, or refuses a bundle that is never offered again.
 */
export async function runCycles(allocator: Allocator, workloads: readonly Workload[]): Promise<Run> {
  const frameworks = workloads.map((workload) => ({ workload, launched: 0, pending: workload.tasks }));
  const byId = new Map(frameworks.map((framework) => [framework.workload.spec.id, framework]));
  let cycles = 1;
  let offers = await allocator.allocate();
  for (; offers.length > 0; cycles++) {
    const answers: Promise<void>[] = [];
    const unneeded: number[] = [];
    for (const offer of offers) {
      const framework = byId.get(offer.frameworkId);
      if (framework?.pending) answers.push(...answer(allocator, offer, framework));
      else unneeded.push(offer.id);
    }
    if (unneeded.length > 0) answers.push(allocator.decline(unneeded, NO_REFUSAL));
    // Calls take effect in order, so the answers and the next cycle share one trip to the worker.
    [offers] = await Promise.all([allocator.allocate(), Promise.all(answers)]);
  }
  return { frameworks, cycles };
}

function answer(allocator: Allocator, offer: Offer, framework: FrameworkResult): Promise<void>[] {
  const { workload } = framework;
  const fitted = fitTasks(workload.task, offer.resources, Math.min(workload.tasksPerOffer, framework.pending));
  if (fitted.length === 0) return [allocator.decline(offer.id, FOR_GOOD)];

  const launches = fitted.map((resources, index): Operation => ({
    type: "launch",
    taskId: `${workload.spec.id}#${framework.launched + index}`,
    resources,
  }));
  framework.launched += launches.length;
  framework.pending -= launches.length;
  const accepted = allocator.accept(offer.id, launches, NO_REFUSAL).then((results) => {
    for (const result of results) if (!result.ok) throw new InputError(workload.placeOf("task"), result.message);
  });
  return framework.pending > 0 ? [accepted] : [accepted, allocator.suppress(workload.spec.id)];
}

/** Why a framework's tasks wait. Only finished frameworks are suppressed, so suppression hides no cause. */
export async function whyWaiting(allocator: Allocator, { workload, pending }: FrameworkResult): Promise<Reason[]> {
  return pending > 0 ? allocator.explain(workload.spec.id) : [];
}

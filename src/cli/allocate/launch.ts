import { InputError } from "../../files/input-error.js";
import type { AllocatorSync, Offer, Operation, Resources } from "../../index.js";
import type { Workload } from "./cluster.js";

export const NO_REFUSAL = { refuseSeconds: 0 };

export interface FrameworkResult {
  workload: Workload;
  launched: number;
  pending: number;
}

/** Launches tasks from an offer, and gives the rest of it back. */
export function launch(
  allocator: AllocatorSync,
  offer: Offer,
  framework: FrameworkResult,
  tasks: readonly Resources[],
): void {
  const { workload } = framework;
  const launches = tasks.map((resources, index): Operation => ({
    type: "launch",
    taskId: `${workload.spec.id}#${framework.launched + index}`,
    resources,
  }));
  framework.launched += launches.length;
  framework.pending -= launches.length;
  for (const result of allocator.accept(offer.id, launches, NO_REFUSAL)) {
    if (!result.ok) throw new InputError(workload.placeOf("task"), result.message);
  }
}

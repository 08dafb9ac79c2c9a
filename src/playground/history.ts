import type { QueueNode } from "fairlot";
import type { Simulation } from "./simulation.js";
import type { Sample } from "./types.js";

const STEP_SECONDS = 60;
const KEPT_STEPS = 12 * 60;

export function leavesOf(node: QueueNode): QueueNode[] {
  return node.children.length > 0 ? node.children.flatMap(leavesOf) : [node];
}

/** The latest hours of a simulation, a minute at a time. */
export class History {
  readonly samples: Sample[] = [];

  constructor(readonly simulation: Simulation) {}

  step(): void {
    const { simulation, samples } = this;
    simulation.runUntil(simulation.seconds + STEP_SECONDS);
    const waiting = simulation.waiting();
    const reasons = new Map<string, number>();
    for (const { code } of waiting) reasons.set(code, (reasons.get(code) ?? 0) + 1);
    const leaves = leavesOf(simulation.scheduler.queueTree()).map(({ path, used, guarantee }) => {
      const longestWaitSeconds = waiting.find(({ queue }) => queue === path)?.waitSeconds ?? 0;
      return { path, used, guarantee, longestWaitSeconds };
    });
    samples.push({ seconds: simulation.seconds, total: simulation.total, leaves, reasons });
    if (samples.length > KEPT_STEPS) samples.shift();
  }
}

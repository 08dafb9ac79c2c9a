import type { AgentSpec } from "../engine/common/types.js";
import { Resources } from "../engine/resources/resources.js";
import type { Container, SchedulerSync } from "../engine/scheduler/types.js";

/**
 * Puts containers back on an agent that has joined again under its old id. It may have come back too small to adopt them.
 * But containers outlast an update, so it first gets just what they need, and then what was stated.
 */
export function takeBack(
  scheduler: SchedulerSync,
  { id, resources }: AgentSpec,
  containers: readonly Container[],
): void {
  const held = containers.reduce((sum, each) => sum.add(each.resources), Resources.parse({}));
  const gpus = containers.reduce((most, { gpuIndices }) => Math.max(most, ...gpuIndices.map((index) => index + 1)), 0);
  scheduler.updateAgent(id, { resources: held.subtract({ gpus: held.get("gpus") }).add({ gpus }) });
  for (const container of containers) scheduler.adopt(container);
  scheduler.updateAgent(id, { resources });
}

import { AskFlag, ContainerFlag } from "../../../src/kernel/queue-protocol";
import { QueueAgent } from "./queue-agent";
import { Space } from "./space";

const empty = new Space();

/** The result is overwritten by the next call. */
export function emptied(agent: QueueAgent): Space {
  return empty.total === agent.total ? empty : empty.vacate(agent.total);
}

const drained = new Space();

/** The agent with only its masters, which wait for other containers and so cannot be waited for. */
export function drainedOf(agent: QueueAgent): Space {
  let space = emptied(agent);
  for (let i = 0; i < agent.containers.length; i++) {
    const container = agent.containers.at(i);
    if (!container.ask.is(AskFlag.Master)) continue;
    if (space !== drained) space = drained.copy(space);
    space.take(container.shape, container.gpuIndices);
  }
  return space;
}

const relieved = new Space();

/** The agent without the containers that are preempted and not yet released. */
export function relievedOf(agent: QueueAgent): Space {
  let space = agent.space;
  for (let i = 0; i < agent.containers.length; i++) {
    const container = agent.containers.at(i);
    if (!container.is(ContainerFlag.Preempted)) continue;
    if (space !== relieved) space = relieved.copy(space);
    space.giveBack(container.shape, container.gpuIndices);
  }
  return space;
}

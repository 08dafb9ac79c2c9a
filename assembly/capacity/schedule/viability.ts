// Whether an ask could run if the cluster were empty. One that could not keeps nobody waiting.
import { NONE } from "../../../src/kernel/protocol";
import { AskFlag } from "../../../src/kernel/queue-protocol";
import { NO_QUANTITIES, Quantities } from "../../resources/quantities";
import { QueueAgent } from "../agents/queue-agent";
import { Space } from "../agents/space";
import { nameOver } from "../calculator";
import { Partition } from "../partition";
import { Branch } from "../queues/branch";
import { nameNeverAllowed } from "../queues/user-limit";
import { Shape } from "../work/shape";
import { Stream } from "../work/stream";

const empty = new Space();

export function isViable(stream: Stream): bool {
  const partition = stream.leaf.partition;
  if (stream.viableAt === partition.version) return true;
  if (branchTooSmall(stream.leaf, stream.wanted) !== null) return false;
  if (nameNeverAllowed(stream.user, stream.wanted) !== NONE) return false;
  if (slotsWhenEmpty(partition, stream.shape, stream.batch) < stream.batch) return false;
  stream.viableAt = partition.version;
  return true;
}

/** The nearest queue on the path whose maximum is less than what is wanted. */
export function branchTooSmall(leaf: Branch, wanted: Quantities): Branch | null {
  for (let branch: Branch | null = leaf; branch !== null; branch = branch.above) {
    if (branch.hasCeiling && nameOver(NO_QUANTITIES, wanted, branch.ceiling) !== NONE) return branch;
  }
  return null;
}

/** How many containers the empty agents would take, counted until there are enough. */
export function slotsWhenEmpty(partition: Partition, shape: Shape, enough: f64): f64 {
  if (!partition.index.largest.mayFit(shape)) return 0;
  let slots: f64 = 0;
  for (let i = 0; i < partition.agents.length && slots < enough; i++) {
    const agent = partition.agents.at(i);
    if (agent.isOpenTo(shape)) slots += emptied(agent).slotsFor(shape);
  }
  return slots;
}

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

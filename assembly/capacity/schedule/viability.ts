// Whether an ask could run if the cluster were empty. One that could not keeps nobody waiting.
import { NONE } from "../../../src/kernel/protocol";
import { NO_QUANTITIES, Quantities } from "../../resources/quantities";
import { emptied } from "../agents/emptied";
import { nameOver } from "../calculator";
import { Partition } from "../partition";
import { Branch } from "../queues/branch";
import { nameNeverAllowed } from "../queues/user-limit";
import { Shape } from "../work/shape";
import { Stream } from "../work/stream";
import { Census } from "./census";

/** A census costs about as much as this many looks at each agent. */
const SCANS_BEFORE_CENSUS = 8;

/** The partition whose pass is under way. Its agents stay as they are meanwhile. */
let surveyed: Partition | null = null;
let looksLeft: f64 = 0;
let census: Census | null = null;

/** Call with null when the pass ends. */
export function surveyFor(partition: Partition | null): void {
  surveyed = partition;
  looksLeft = partition === null ? 0 : f64(SCANS_BEFORE_CENSUS) * partition.agents.length;
  census = null;
}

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
  if (partition === surveyed && looksLeft < 0) {
    if (census === null) census = new Census(partition.agents);
    return census!.slotsFor(shape, enough);
  }
  let slots: f64 = 0;
  for (let i = 0; i < partition.agents.length && slots < enough; i++, looksLeft--) {
    const agent = partition.agents.at(i);
    if (agent.isOpenTo(shape)) slots += emptied(agent).slotsFor(shape);
  }
  return slots;
}

// After the passes, a shared partition lends what is idle to asks for the unlabelled one.
import { AskFlag } from "../../../src/kernel/queue-protocol";
import { Partition, defaultPartition } from "../partition";
import { Branch } from "../queues/branch";
import { settings } from "../settings";
import { Stream } from "../work/stream";
import { firstFull } from "./limits";
import { placer } from "./placer";

/** Room only shrinks meanwhile, so these are not tried again. */
const failed = new Set<Stream>();

export function lend(partition: Partition, now: f64): void {
  const hold = partition.hold;
  partition.settle();
  if (hold.ask !== null && !hold.plan(hold.ask!, now)) hold.drop();
  do {
    partition.settle();
    defaultPartition.settle();
  } while (lendWithin(partition.root, now));
  failed.clear();
}

/** Places one batch, if it can. */
function lendWithin(branch: Branch, now: f64): bool {
  const home = defaultPartition.branchOf(branch.queue);
  if (!v128.any_true(home.children.appetite)) return false;
  const isLeaf = branch.queue.isLeaf;
  for (let child = (isLeaf ? home : branch).children.first; child !== null; child = child!.next) {
    if (isLeaf ? lendTo(changetype<Stream>(child), branch, now) : lendWithin(changetype<Branch>(child), now))
      return true;
  }
  return false;
}

function lendTo(stream: Stream, leaf: Branch, now: f64): bool {
  const ask = stream.first;
  if (ask.is(AskFlag.Master) || failed.has(stream)) return false;
  if (!settings.isExact || firstFull(leaf, stream.wanted, null) === null) {
    placer.prepare(ask, stream.wanted, leaf.partition, now);
    if (placer.place(ask, now)) return true;
  }
  failed.add(stream);
  return false;
}

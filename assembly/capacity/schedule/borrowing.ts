// After the passes, a shared partition lends what is idle to asks for the unlabelled one.
import { AskFlag } from "../../../src/kernel/queue-protocol";
import { Partition, defaultPartition } from "../partition";
import { Branch } from "../queues/branch";
import { settings } from "../settings";
import { DEMAND, wanting } from "../work/appetite";
import { Ask } from "../work/ask";
import { AskOrder } from "../work/ask-order";
import { passOnPlaced } from "../work/placed";
import { Stream } from "../work/stream";
import { firstFull } from "./limits";
import { placer } from "./placer";

const order = new AskOrder();
/** The streams that lack room, which only shrinks meanwhile. */
const failed = new Set<Stream>();

export function lend(partition: Partition, now: f64): void {
  const hold = partition.hold;
  partition.settle();
  if (hold.ask !== null && !hold.plan(hold.ask!, now)) hold.drop();
  do {
    passOnPlaced();
    partition.settle();
    defaultPartition.settle();
  } while (lendWithin(partition.root, now));
  failed.clear();
}

/** Places one batch, if it can. */
function lendWithin(branch: Branch, now: f64): bool {
  const home = defaultPartition.branchOf(branch.queue);
  if (!v128.any_true(home.children.appetite)) return false;
  if (!branch.queue.isLeaf) {
    for (let child = branch.children.first; child !== null; child = child!.next) {
      if (lendWithin(changetype<Branch>(child), now)) return true;
    }
    return false;
  }
  order.begin(home);
  for (let ask = order.next(wanting(DEMAND)); ask !== null; ask = order.next(wanting(DEMAND))) {
    if (!ask.is(AskFlag.Master) && !failed.has(ask.stream!) && lendTo(ask, branch, now)) return true;
  }
  return false;
}

function lendTo(ask: Ask, leaf: Branch, now: f64): bool {
  const stream = ask.stream!;
  const hold = leaf.partition.hold;
  placer.prepare(ask, stream.wanted, leaf.partition, now);
  const holder: Stream | null = placer.isLate ? hold.ask!.stream : null;
  const isAllowed = !settings.isExact || firstFull(leaf, stream.wanted, holder) === null;
  if (isAllowed && placer.place(ask, now)) return true;
  if (placer.isLate && hold.isTimed) order.revisit(hold.nextInTime(ask, now));
  else failed.add(stream);
  return false;
}

// Once the passes have ended, a shared partition lends what is idle to asks for the unlabelled one.
import { AskFlag } from "../../../src/kernel/queue-protocol";
import { Present } from "../filters/views";
import { placed } from "../ledger/placed";
import { Attempt } from "../pipeline/attempt";
import { place } from "../pipeline/commit";
import { settle } from "../pipeline/settle";
import { AskGroup } from "../state/ask-group";
import { Branch } from "../state/branch";
import { call } from "../state/call";
import { Partition, defaultPartition } from "../state/partition";
import { Part, Unit } from "../state/unit";
import { Node } from "../tree/node";

const attempt = new Attempt();
const view = new Present();
/** The groups that cannot borrow, and the queues that have none that can. Room only shrinks meanwhile. */
const failed = new Set<Node>();

/** Returns whether anything was lent. */
export function lend(partition: Partition): bool {
  const from = placed.length;
  if (!partition.isShared) return false;
  do {
    settle(partition);
    settle(defaultPartition);
  } while (call.budget > 0 && lendWithin(partition.root));
  failed.clear();
  return placed.length > from;
}

/** Places one unit, if it can. */
function lendWithin(branch: Branch): bool {
  const home = defaultPartition.branchOf(branch.queue);
  if (!home.waits || failed.has(branch)) return false;
  if (branch.isLeaf) {
    if (lendTo(home, branch.partition)) return true;
  } else {
    for (let child = branch.firstChild; child !== null; child = child!.next)
      if (lendWithin(changetype<Branch>(child))) return true;
  }
  failed.add(branch);
  return false;
}

/** For a leaf, a user or a group of the unlabelled partition. */
function lendTo(node: Node, partition: Partition): bool {
  if (failed.has(node)) return false;
  if (node instanceof AskGroup) {
    const unit = changetype<AskGroup>(node).unit;
    attempt.begin(unit, partition, view.prepare(unit, partition, Infinity));
    if (mayBorrow(unit) && place(attempt)) return true;
    failed.add(node);
    return false;
  }
  for (let child = node.firstChild; child !== null; child = child!.next) if (lendTo(child, partition)) return true;
  return false;
}

export function mayBorrow(unit: Unit): bool {
  for (let part = unit.parts; part !== null; part = part!.next) if (part.ask.is(AskFlag.Master)) return false;
  return unit.lead.partition.isDefault;
}

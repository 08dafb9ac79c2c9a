// New guarantees after leaves were made from a template or dropped, without a look at each of its leaves.
import { areSameBits, isAtMost } from "../../collections/vectors";
import { divideBelow } from "../calculators/division";
import { settings } from "../config/settings";
import { UNTRIED } from "../state/ask-group";
import { Branch } from "../state/branch";
import { Partition } from "../state/partition";
import { policy } from "../state/policy";
import { firstMatching, nextMatching } from "../tree/query";

/** Where more than the order depends on the guarantees, it leaves the partition to be reshaped as a whole. */
export function recount(partition: Partition): void {
  while (partition.recounted.length > 0) {
    const template = partition.recounted.pop();
    template.isRecounted = false;
    if (partition.settledVersion !== partition.version) continue;
    const above = template.above!;
    if (template.copies === above.queue.template!.copies) continue;
    if (policy.isHeartbeat || !policy.calculator.dividesExactly || capsUsersBelow(above)) {
      partition.version++;
    } else {
      divideBelow(above);
      rescaleBelow(above);
    }
  }
}

/** Such a cap follows the guarantee, and decides which asks could ever run. */
function capsUsersBelow(above: Branch): bool {
  return above.below.some((each: Branch): bool => each.queue.rules.userLimitFactor < Infinity || capsUsersBelow(each));
}

function rescaleBelow(above: Branch): void {
  for (let i = 0; i < above.below.length; i++) {
    const branch = above.below[i];
    if (branch.holders !== null) {
      rescaleLeavesOf(branch);
    } else {
      branch.rescale();
      rescaleBelow(branch);
    }
  }
}

class MayClaim {
  room: v128 = f32x4.splat(0);

  matches(bits: u32, _need: v128, want: v128): bool {
    return (bits & UNTRIED) !== 0 && isAtMost(want, this.room);
  }
}

const mayClaim = new MayClaim();

/** A leaf that holds nothing has the same rank under any guarantee, but may claim only within it. */
function rescaleLeavesOf(template: Branch): void {
  const hadGuarantee = template.hasGuarantee;
  const before = template.spareGuarantee;
  template.rescale();
  if (template.hasGuarantee !== hadGuarantee) {
    for (let leaf = template.queue.parent!.template!.first; leaf !== null; leaf = leaf!.later)
      template.partition.branchOf(leaf).rescale();
    return;
  }
  const holders = template.holders!;
  for (let i = 0; i < holders.length; i++) holders.at(i).rescale();
  if (!settings.preemption.isOn || areSameBits(before, template.spareGuarantee)) return;
  mayClaim.room = f32x4.pmax(before, template.spareGuarantee);
  for (let node = firstMatching(template.above!, mayClaim); node !== null; node = nextMatching(node!, mayClaim))
    node.markStale();
}

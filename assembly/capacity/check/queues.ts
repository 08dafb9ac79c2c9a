// The tree of queues and what its templates count, against a scan.
import { NONE } from "../../../src/engine/kernel/constants";
import { statesCapacity } from "../config/queue-rules";
import { partitionsInOrder } from "../state/partition";
import { Queue, Template, queues } from "../state/queue";

export function checkQueues(): void {
  const all = queues.list();
  let made = 0;
  assert(all.length === queues.all.length);
  for (let i = 0; i < all.length; i++) {
    const queue = all[i];
    const template = queue.template;
    let capacities = i32(template !== null && statesCapacity(template.rules));
    for (let j = 0; j < queue.children.length; j++) capacities += i32(statesCapacity(queue.children[j].rules));
    made += i32(queue.madeFrom !== null);
    assert(queues.all.at(queue.index) === queue && (queue.isTemplate || queues.find(queue.path) === queue));
    assert(capacities === queue.capacities && (queue.isLeaf || queue.applications.length === 0));
    checkBranches(queue);
    if (template !== null) checkTemplate(template);
  }
  assert(made === queues.made);
}

function checkBranches(queue: Queue): void {
  for (let i = 0; i < partitionsInOrder.length; i++) {
    const partition = partitionsInOrder[i];
    const branch = partition.branchOf(queue);
    const template = branch.template;
    assert(partition.branches.length === queues.all.length && branch.queue === queue && branch.isLeaf === queue.isLeaf);
    assert((template === null) === (queue.madeFrom === null));
    assert((branch.placeAmongHolders !== NONE) === (template !== null && !branch.held.isZero));
    if (template === null) continue;
    assert(branch.held.isZero || template.holders!.at(branch.placeAmongHolders) === branch);
    if (partition.settledVersion !== partition.version) continue;
    assert(branch.hasGuarantee === template.hasGuarantee && branch.hasCeiling === template.hasCeiling);
    assert(template.isRecounted || template.copies === queue.madeFrom!.copies);
  }
}

function checkTemplate(template: Template): void {
  let inUse = 0;
  let submitted = 0;
  for (let leaf = template.first; leaf !== null; leaf = leaf!.later) {
    assert(leaf.rules === template.rules && (leaf.earlier === null || leaf.earlier!.lastTurn < leaf.lastTurn));
    inUse += i32(!leaf.isHidden);
    submitted += leaf.applications.length;
  }
  assert(inUse === template.leavesInUse && submitted === template.submitted);
}

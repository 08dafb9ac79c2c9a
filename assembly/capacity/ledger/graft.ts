import { MAX_QUEUES } from "../../../src/engine/kernel/constants";
import { BadSiblings, QueueBusy, QueueRules, Rejection, TooManyQueues } from "../../generated/scheduler";
import { inherit, statesCapacity } from "../config/queue-rules";
import { doSizesAgree } from "../config/sibling-sizes";
import { makeOrders } from "../orders/registry";
import { partitionsInOrder } from "../state/partition";
import { Queue, Template, queues } from "../state/queue";
import { addQueue, dropLeaf, removeQueue, unmake } from "./made-leaves";

const orders = makeOrders();

/** Replaces a subtree, either side of which may be empty. Queues whose paths stay keep all that they have. */
export class Graft {
  /** The subtree as it is, parents first. */
  readonly before: Array<Queue> = new Array<Queue>(0);
  // Paths in the new subtree.
  private readonly named: Set<i32> = new Set<i32>();
  private readonly parents: Set<i32> = new Set<i32>();
  private readonly templated: Set<i32> = new Set<i32>();

  constructor(
    /** Null for the whole tree. */
    private readonly parent: Queue | null,
    private readonly old: Queue | null,
    private readonly rules: Array<QueueRules>,
  ) {
    if (old !== null) old.addSubtreeTo(this.before);
    for (let i = 0; i < rules.length; i++) {
      (rules[i].isTemplate ? this.templated : this.named).add(rules[i].path);
      if (i > 0) this.parents.add(rules[rules[i].parentIndex].path);
    }
  }

  findFlaw(): Rejection | null {
    const parent = this.parent;
    if (parent !== null && !this.suitsSiblings(parent)) return new BadSiblings();
    if (parent !== null && parent.applications.length > 0)
      return new QueueBusy(parent.path, parent.applications.length);
    // The root does not count.
    let count = queues.all.length - queues.made + this.rules.length - 1;
    for (let i = 0; i < this.before.length; i++) {
      const queue = this.before[i];
      if (queue.applications.length > 0 && (!this.keeps(queue) || this.parents.has(queue.path)))
        return new QueueBusy(queue.path, queue.applications.length);
      count -= i32(queue.madeFrom === null);
    }
    return count > MAX_QUEUES ? new TooManyQueues(MAX_QUEUES, false) : null;
  }

  /** The asks in the subtree must have been withdrawn. */
  apply(): void {
    const parent = this.parent;
    const old = this.old;
    let place = -1;
    if (parent !== null) {
      queues.dropName(parent);
      if (old !== null && old.madeFrom === null) place = parent.children.indexOf(old);
      if (place >= 0) parent.capacities -= i32(statesCapacity(old!.rules));
    }
    this.takeApart();
    const top = this.build();
    if (parent === null) return;
    if (top === null) parent.children.splice(place, 1);
    else if (place < 0) insertAsListed(parent.children, top);
    renew(parent);
  }

  private keeps(queue: Queue): bool {
    if (queue.isTemplate) return this.templated.has(queue.path);
    return this.named.has(queue.path) || (queue.madeFrom !== null && this.templated.has(queue.parent!.path));
  }

  private suitsSiblings(parent: Queue): bool {
    const isRemoval = this.rules.length === 0;
    if (isRemoval && parent.parent === null && parent.children.length === 1) return false;
    // Weights always agree, so thousands of such siblings need no look.
    if (parent.capacities === 0 && (isRemoval || !statesCapacity(this.rules[0]))) return true;
    const siblings = this.rules.slice(0, 1);
    for (let i = 0; i < parent.children.length; i++)
      if (parent.children[i] !== this.old) siblings.push(parent.children[i].rules);
    if (parent.template !== null) siblings.push(parent.template!.rules);
    return doSizesAgree(siblings);
  }

  private takeApart(): void {
    const before = this.before;
    for (let i = before.length - 1; i >= 0; i--) queues.dropName(before[i]);
    for (let i = before.length - 1; i >= 0; i--) {
      const queue = before[i];
      queue.children.length = queue.capacities = 0;
      if (queue.madeFrom === null) {
        if (this.keeps(queue)) continue;
        removeQueue(queue);
        if (queue.isTemplate) queue.parent!.template = null;
      } else if (this.named.has(queue.path)) {
        unmake(queue);
        queue.madeFrom = null;
      } else if (!this.keeps(queue)) {
        dropLeaf(queue);
      }
    }
  }

  /** Returns the top of the new subtree, which is not among its parent's children yet unless it was before. */
  private build(): Queue | null {
    const built = new Array<Queue>(0);
    for (let i = 0; i < this.rules.length; i++) {
      const rules = this.rules[i];
      const parent: Queue | null = i === 0 ? this.parent : built[rules.parentIndex];
      if (parent !== null) {
        inherit(rules, parent.rules);
        parent.capacities += i32(statesCapacity(rules));
      }
      built.push(rules.isTemplate ? setTemplate(parent!, rules) : setNamed(parent, rules));
      if (i > 0 && !rules.isTemplate) parent!.children.push(built[i]);
    }
    if (built.length === 0) return null;
    const after = built[0].addSubtreeTo(new Array<Queue>(0));
    for (let i = 0; i < after.length; i++) renew(after[i]);
    return built[0];
  }
}

function setNamed(parent: Queue | null, rules: QueueRules): Queue {
  const known = queues.find(rules.path);
  if (known !== null) return setRules(known, rules);
  const queue = new Queue(rules.path, rules, orders[rules.order], parent);
  addQueue(queue);
  return queue;
}

function setTemplate(parent: Queue, rules: QueueRules): Queue {
  if (parent.template === null)
    addQueue((parent.template = new Template(rules.path, rules, orders[rules.order], parent)));
  for (let leaf = parent.template!.first; leaf !== null; leaf = leaf!.later) setRules(leaf, rules);
  return setRules(parent.template!, rules);
}

function setRules(queue: Queue, rules: QueueRules): Queue {
  queue.rules = rules;
  queue.order = orders[rules.order];
  return queue;
}

/** Call when its rules and its children are in place. */
function renew(queue: Queue): void {
  queues.enterName(queue);
  for (let i = 0; i < partitionsInOrder.length; i++) partitionsInOrder[i].branchOf(queue).mirrorQueue();
}

/** Where it would be after `configure(settings())`, so that ties go the same way then. */
function insertAsListed(siblings: Array<Queue>, queue: Queue): void {
  let place = siblings.push(queue) - 1;
  for (; place > 0 && siblings[place - 1].rules.listedAt > queue.rules.listedAt; place--)
    siblings[place] = siblings[place - 1];
  siblings[place] = queue;
}

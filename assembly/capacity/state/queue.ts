import { NONE } from "../../../src/engine/kernel/constants";
import { IndexedSet } from "../../collections/indexed-set";
import { QueueRules } from "../../generated/scheduler";
import { Quantities } from "../../resources/quantities";
import { Application } from "./application";
import { Partition } from "./partition";
import { ApplicationOrder } from "./policy";

/** A queue across all partitions. It lasts through reconfigurations for as long as its path does. */
export class Queue {
  /** Its place in `queues.all`. */
  index: i32 = 0;
  isLeaf: bool = true;
  isRemoved: bool = false;
  readonly applications: IndexedSet<Application> = new IndexedSet<Application>(offsetof<Application>("placeInQueue"));
  /** The applications that are not active yet, in their order. */
  pending: Array<Application> = new Array<Application>(0);
  /** If not null: every pending application has a master there, of at least `leastPendingMaster`. */
  pendingPartition: Partition | null = null;
  readonly leastPendingMaster: Quantities = new Quantities();
  /** In its subtree. */
  activeApplications: i32 = 0;

  constructor(
    public rules: QueueRules,
    public order: ApplicationOrder,
    readonly parent: Queue | null,
  ) {}

  @inline
  get path(): i32 {
    return this.rules.path;
  }
}

class Queues {
  /** Parents first. */
  all: Array<Queue> = new Array<Queue>(0);
  private byAlias: Map<i32, Queue> = new Map<i32, Queue>();

  find(alias: i32): Queue | null {
    return this.byAlias.has(alias) ? this.byAlias.get(alias) : null;
  }

  /** A leaf with applications that is not a leaf under the new rules. */
  firstStrandedBy(rules: Array<QueueRules>): Queue | null {
    const leaves = new Set<i32>();
    for (let i = 0; i < rules.length; i++) {
      leaves.add(rules[i].path);
      if (rules[i].parentIndex !== NONE) leaves.delete(rules[rules[i].parentIndex].path);
    }
    for (let i = 0; i < this.all.length; i++) {
      if (this.all[i].applications.length > 0 && !leaves.has(this.all[i].path)) return this.all[i];
    }
    return null;
  }

  replace(rules: Array<QueueRules>, orders: StaticArray<ApplicationOrder>): void {
    const byPath = new Map<i32, Queue>();
    for (let i = 0; i < this.all.length; i++) {
      byPath.set(this.all[i].path, this.all[i]);
      this.all[i].isRemoved = true;
    }
    this.all = new Array<Queue>(0);
    this.byAlias.clear();
    for (let i = 0; i < rules.length; i++) {
      const parent: Queue | null = i === 0 ? null : this.all[rules[i].parentIndex];
      const order = orders[rules[i].order];
      const queue = byPath.has(rules[i].path) ? byPath.get(rules[i].path) : new Queue(rules[i], order, parent);
      queue.order = order;
      queue.rules = rules[i];
      queue.index = this.all.push(queue) - 1;
      queue.isLeaf = true;
      queue.isRemoved = false;
      if (parent !== null) parent.isLeaf = false;
      for (let j = 0; j < rules[i].aliases.length; j++) this.byAlias.set(rules[i].aliases[j], queue);
    }
  }
}

export const queues = new Queues();

import { NONE } from "../../../src/engine/kernel/constants";
import { IndexedSet } from "../../collections/indexed-set";
import { QueueRules } from "../../generated/scheduler";
import { Quantities } from "../../resources/quantities";
import { Application } from "./application";
import { Partition } from "./partition";
import { ApplicationOrder } from "./policy";

/** A template's leaves are counted to this many binary digits. */
const COUNTED_DIGITS = 10;

/** A queue across all partitions. It lasts through reconfigurations for as long as its path does. */
export class Queue {
  /** Its place in `queues.all`, and that of its branch in each partition. NONE while it is not in the tree. */
  index: i32 = NONE;
  /** Its place in the latest result of `queues.listShown`. */
  rank: i32 = 0;
  /** The sub-queues that the options name, as listed. */
  readonly children: Array<Queue> = new Array<Queue>(0);
  template: Template | null = null;
  /** How many of those state a capacity. */
  capacities: i32 = 0;

  // These four are for a leaf that was made from a template.
  madeFrom: Template | null = null;
  /** Its place in the order of all turns of such leaves. */
  lastTurn: f64 = 0;
  earlier: Queue | null = null;
  later: Queue | null = null;

  readonly applications: IndexedSet<Application> = new IndexedSet<Application>(offsetof<Application>("placeInQueue"));
  /** The applications that are not active yet, in their order. */
  pending: Array<Application> = new Array<Application>(0);
  /** If not null: every pending application has a master there, of at least `leastPendingMaster`. */
  pendingPartition: Partition | null = null;
  readonly leastPendingMaster: Quantities = new Quantities();
  /** In its subtree. */
  activeApplications: i32 = 0;

  constructor(
    readonly path: i32,
    public rules: QueueRules,
    public order: ApplicationOrder,
    readonly parent: Queue | null,
  ) {}

  @inline
  get isLeaf(): bool {
    return this.template === null && this.children.length === 0;
  }

  @inline
  get isTemplate(): bool {
    return this.rules.isTemplate && this.madeFrom === null;
  }

  /** A template, or one of its leaves that is kept only for its usage. No call shows those. */
  @inline
  get isHidden(): bool {
    return this.rules.isTemplate && this.applications.length === 0;
  }

  /** Adds itself and all below it, parents first. A template comes after the named queues, and then its leaves. */
  addSubtreeTo(all: Array<Queue>): Array<Queue> {
    all.push(this);
    for (let i = 0; i < this.children.length; i++) this.children[i].addSubtreeTo(all);
    const template = this.template;
    if (template === null) return all;
    all.push(template);
    for (let leaf = template.first; leaf !== null; leaf = leaf!.later) all.push(leaf);
    return all;
  }
}

let turnsTaken: f64 = 0;

/**
 * It is a leaf that nothing is submitted to, and stands for all that are made from it when their parent is divided.
 * They share its rules and its sizes, so none of them has to be looked at when another comes or goes.
 */
export class Template extends Queue {
  /** Its leaves, by their last turns. */
  first: Queue | null = null;
  private last: Queue | null = null;
  /** How many of them have applications, and how many those are. */
  leavesInUse: i32 = 0;
  submitted: i32 = 0;

  /** How many siblings it stands for. Large numbers are rounded up, so that guarantees seldom change with them. */
  get copies(): i32 {
    const step = 1 << max(0, 32 - clz(this.leavesInUse) - COUNTED_DIGITS);
    return (this.leavesInUse + step - 1) & -step;
  }

  append(leaf: Queue): void {
    leaf.lastTurn = ++turnsTaken;
    leaf.earlier = this.last;
    if (this.last === null) this.first = leaf;
    else this.last!.later = leaf;
    this.last = leaf;
  }

  unlink(leaf: Queue): void {
    if (leaf.earlier === null) this.first = leaf.later;
    else leaf.earlier!.later = leaf.later;
    if (leaf.later === null) this.last = leaf.earlier;
    else leaf.later!.earlier = leaf.earlier;
    leaf.earlier = leaf.later = null;
    leaf.lastTurn = 0;
  }
}

class Queues {
  /** The root first, and the others in no order. */
  readonly all: IndexedSet<Queue> = new IndexedSet<Queue>(offsetof<Queue>("index"));
  /** How many of them were made from templates. */
  made: i32 = 0;
  private readonly byPath: Map<i32, Queue> = new Map<i32, Queue>();
  /** The leaves that the options name. */
  private readonly leavesByName: Map<i32, Array<Queue>> = new Map<i32, Array<Queue>>();

  @inline
  get root(): Queue {
    return this.all.at(0);
  }

  /** Parents first. */
  list(): Array<Queue> {
    const all = new Array<Queue>(0);
    return this.all.length === 0 ? all : this.root.addSubtreeTo(all);
  }

  /** The same without the hidden ones. */
  listShown(): Array<Queue> {
    const shown = this.list().filter((queue: Queue): bool => !queue.isHidden);
    for (let i = 0; i < shown.length; i++) shown[i].rank = i;
    return shown;
  }

  find(path: i32): Queue | null {
    return this.byPath.has(path) ? this.byPath.get(path) : null;
  }

  /** Null unless just one has the name. */
  findLeafNamed(name: i32): Queue | null {
    return this.leavesByName.has(name) && this.leavesByName.get(name).length === 1
      ? this.leavesByName.get(name)[0]
      : null;
  }

  findOnlyLeaf(): Queue | null {
    return this.leavesByName.size === 1 ? this.findLeafNamed(this.leavesByName.keys()[0]) : null;
  }

  add(queue: Queue): void {
    this.all.add(queue);
    if (!queue.isTemplate) this.byPath.set(queue.path, queue);
  }

  remove(queue: Queue): void {
    this.all.remove(queue);
    queue.index = NONE;
    if (!queue.isTemplate) this.byPath.delete(queue.path);
  }

  /** Call these two before and after a change that may make it a named leaf, or something else. */
  dropName(queue: Queue): void {
    if (!queue.isLeaf || queue.rules.isTemplate) return;
    const namesakes = this.leavesByName.get(queue.rules.name);
    // A subtree is taken apart from its end, so that is where to look.
    namesakes.splice(namesakes.lastIndexOf(queue), 1);
    if (namesakes.length === 0) this.leavesByName.delete(queue.rules.name);
  }

  enterName(queue: Queue): void {
    if (!queue.isLeaf || queue.rules.isTemplate) return;
    const name = queue.rules.name;
    if (this.leavesByName.has(name)) this.leavesByName.get(name).push(queue);
    else this.leavesByName.set(name, [queue]);
  }
}

export const queues = new Queues();

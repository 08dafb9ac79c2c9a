import { DEFAULT_PARTITION, Order } from "../../src/kernel/queue-protocol";
import { Roster } from "../collections/roster";
import { EMPTY_KEY, SortKey, compareKeys, signOf } from "../collections/sort-key";
import { Table } from "../collections/table";
import { Quantities } from "../resources/quantities";
import { readKey } from "../wire/codec";
import { input } from "../wire/words";
import { QueueAgent } from "./agents/queue-agent";
import { setScale } from "./calculator";
import { AgentIndex } from "./placement/agent-index";
import { history } from "./work/preemption-history";
import { Branch } from "./queues/branch";
import { divide } from "./queues/division";
import { Queue, queues } from "./queues/queue";
import { Rivalry } from "./queues/rivalry";
import { Hold } from "./schedule/hold";
import { FitMemory } from "./work/fit-memory";

/** Agents with one label, and the queue tree over them. All quantities are per partition. */
export class Partition {
  /** Whether asks for the unlabelled partition may run here. */
  isShared: bool = false;
  readonly agents: Roster<QueueAgent> = new Roster<QueueAgent>(offsetof<QueueAgent>("placeInPartition"));
  readonly total: Quantities = new Quantities();
  /** The total as a scale, which shares are taken of. */
  readonly scale: Quantities = Quantities.unlimited();
  readonly index: AgentIndex = new AgentIndex();
  readonly fitMemory: FitMemory = new FitMemory();
  readonly rivalry: Rivalry = new Rivalry();
  readonly hold: Hold = new Hold();
  /** Parents first. */
  branches: Array<Branch> = new Array<Branch>(0);
  /** Changes with its agents and with the configuration. */
  version: f64 = 0;
  private settledVersion: f64 = -1;
  private byPath: Map<i32, Branch> = new Map<i32, Branch>();

  constructor(
    readonly id: i32,
    readonly name: SortKey,
  ) {}

  @inline
  get root(): Branch {
    return unchecked(this.branches[0]);
  }

  @inline
  get isDefault(): bool {
    return this.id === DEFAULT_PARTITION;
  }

  @inline
  branchOf(queue: Queue): Branch {
    return this.branches[queue.index];
  }

  /** Call after a change to its agents or to the configuration. What follows from those is left to `settle`. */
  noteChange(): void {
    this.version++;
    history.hasNews = true;
  }

  /** Call before reading guarantees, limits or the order. */
  @inline
  settle(): void {
    if (this.settledVersion !== this.version) this.reshape();
    this.rivalry.judgeNew();
    this.root.refresh();
  }

  /** Gives each queue a branch, and keeps those that it has. */
  mirrorQueues(): void {
    const old = this.branches;
    for (let i = old.length - 1; i > 0; i--) if (old[i].queue.isRemoved) old[i].above!.detach(old[i]);
    const byPath = new Map<i32, Branch>();
    this.branches = new Array<Branch>(0);
    for (let i = 0; i < queues.all.length; i++) {
      const queue = queues.all[i];
      const isKnown = this.byPath.has(queue.path);
      const branch = isKnown ? this.byPath.get(queue.path) : new Branch(queue, this);
      branch.below.length = 0;
      branch.isFifo = queue.rules.order === Order.Fifo;
      this.branches.push(branch);
      byPath.set(queue.path, branch);
      if (i === 0) continue;
      const above = this.branchOf(queue.parent!);
      above.below.push(branch);
      if (!isKnown) above.attach(branch);
    }
    this.byPath = byPath;
  }

  private reshape(): void {
    this.settledVersion = this.version;
    setScale(this.scale, this.total, 1);
    divide(this);
    for (let i = 0; i < this.branches.length; i++) this.branches[i].restate();
    this.fitMemory.forgetAll();
    this.index.rescale(this.agents);
    for (let i = 0; i < this.branches.length; i++) {
      if (this.branches[i].queue.isLeaf) this.rivalry.judgeAllIn(this.branches[i]);
    }
  }
}

export const partitions = new Table<Partition>();
/** By name, with the unlabelled one first. */
export const partitionsInOrder = new Array<Partition>(0);

export const defaultPartition = new Partition(DEFAULT_PARTITION, EMPTY_KEY);
add(defaultPartition);

export function definePartition(): void {
  add(new Partition(input.int(), readKey()));
}

export function forgetPartition(id: i32): void {
  partitionsInOrder.splice(partitionsInOrder.indexOf(partitions.get(id)), 1);
  partitions.remove(id);
}

function add(partition: Partition): void {
  partition.mirrorQueues();
  partitions.set(partition.id, partition);
  partitionsInOrder.push(partition);
  partitionsInOrder.sort((a: Partition, b: Partition): i32 => signOf(compareKeys(a.name, b.name)));
}

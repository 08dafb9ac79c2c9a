import { DEFAULT_PARTITION } from "../../../src/engine/kernel/constants";
import { Deadlines } from "../../collections/deadlines";
import { List } from "../../collections/list";
import { IndexedSet } from "../../collections/indexed-set";
import { SortKey, compareKeys, signOf } from "../../collections/sort-key";
import { Table } from "../../collections/table";
import { Quantities } from "../../resources/quantities";
import { AskGroup } from "./ask-group";
import { Branch } from "./branch";
import { Container } from "./container";
import { FitMemory } from "./fit-memory";
import { marks } from "./marks";
import { Claim, Hold } from "./plan";
import { Queue, queues } from "./queue";
import { QueueAgent, inOrderOfJoining } from "./queue-agent";
import { RunTimes } from "./run-times";
import { VictimIndex } from "./victim-index";

/** Agents with one label, and the queue tree over them. All quantities are per partition. */
export class Partition {
  /** Whether asks for the unlabelled partition may run here. */
  isShared: bool = false;
  readonly agents: IndexedSet<QueueAgent> = new IndexedSet<QueueAgent>(offsetof<QueueAgent>("placeInPartition"));
  readonly inactiveAgents: IndexedSet<QueueAgent> = new IndexedSet<QueueAgent>(
    offsetof<QueueAgent>("placeAmongInactive"),
  );
  /** Those that its index has yet to look at again. */
  readonly changedAgents: IndexedSet<QueueAgent> = new IndexedSet<QueueAgent>(
    offsetof<QueueAgent>("placeAmongChanged"),
  );
  readonly total: Quantities = new Quantities();
  /** The total as a scale, which shares are taken of. */
  readonly scale: Quantities = Quantities.unlimited();
  /** Parents first. */
  branches: Array<Branch> = new Array<Branch>(0);
  /** Changes with its agents and with the configuration. What follows from those is left to `settle`. */
  version: f64 = 0;
  settledVersion: f64 = -1;

  readonly fitMemory: FitMemory = new FitMemory();
  /** The groups of which it is not known yet whether they make their users active. */
  readonly unjudged: IndexedSet<AskGroup> = new IndexedSet<AskGroup>(offsetof<AskGroup>("placeUnjudged"));
  readonly victims: VictimIndex = new VictimIndex();
  /** Its containers that have an estimate. */
  readonly deadlines: Deadlines<Container> = new Deadlines<Container>();

  /** The senior first. It may still have dropped ones. */
  claims: Array<Claim> = new Array<Claim>(0);
  /** Whether the latest walk found too few victims for a unit. */
  hasFailedClaim: bool = false;
  runTimes: RunTimes = new RunTimes();
  /** How many containers their owners have given up. */
  endings: f64 = 0;
  /** The containers that started by this time have outlasted a hold. */
  endlessBefore: f64 = -Infinity;

  private areAgentsInOrder: bool = true;
  private byPath: Map<i32, Branch> = new Map<i32, Branch>();

  constructor(
    readonly id: i32,
    readonly name: SortKey,
  ) {}

  @inline
  get root(): Branch {
    return unchecked(this.branches[0]);
  }

  /** The senior first. */
  @inline
  get holds(): Array<Hold> {
    return this.root.holds;
  }

  @inline
  get isDefault(): bool {
    return this.id === DEFAULT_PARTITION;
  }

  /** In the order of joining. */
  get agentsInOrder(): List<QueueAgent> {
    if (this.areAgentsInOrder) return this.agents;
    const sorted = this.agents.toArray().sort(inOrderOfJoining);
    this.agents.truncate(0);
    for (let i = 0; i < sorted.length; i++) this.agents.add(sorted[i]);
    this.areAgentsInOrder = true;
    return this.agents;
  }

  @inline
  branchOf(queue: Queue): Branch {
    return this.branches[queue.index];
  }

  noteChange(): void {
    this.version++;
    marks.hasNews = true;
  }

  removeAgent(agent: QueueAgent): void {
    this.agents.remove(agent);
    if (!agent.active) this.inactiveAgents.remove(agent);
    this.areAgentsInOrder = false;
    this.noteChange();
  }

  /** Call when its last agent has gone, since an unused partition may be swept at any time. */
  forgetHistory(): void {
    this.runTimes = new RunTimes();
    this.endlessBefore = -Infinity;
    for (let i = 0; i < this.branches.length; i++) this.branches[i].forgetHistory();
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
      branch.mirrorQueue();
      this.branches.push(branch);
      byPath.set(queue.path, branch);
      if (i === 0) continue;
      const above = this.branchOf(queue.parent!);
      above.below.push(branch);
      if (!isKnown) above.attach(branch);
    }
    this.byPath = byPath;
  }
}

export const partitions = new Table<Partition>();
/** By name, with the unlabelled one first. */
export const partitionsInOrder = new Array<Partition>(0);

/** The first command makes it. */
export let defaultPartition: Partition = changetype<Partition>(0);

export function addPartition(id: i32, name: SortKey): void {
  const partition = new Partition(id, name);
  if (partition.isDefault) defaultPartition = partition;
  partition.mirrorQueues();
  partitions.set(id, partition);
  partitionsInOrder.push(partition);
  partitionsInOrder.sort((a: Partition, b: Partition): i32 => signOf(compareKeys(a.name, b.name)));
}

export function removePartition(id: i32): void {
  partitionsInOrder.splice(partitionsInOrder.indexOf(partitions.get(id)), 1);
  partitions.remove(id);
}

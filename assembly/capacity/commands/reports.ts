// Commands that only read.
import { Status } from "../../../src/kernel/protocol";
import { ContainerFlag } from "../../../src/kernel/queue-protocol";
import { MutableBundle } from "../../resources/mutable-bundle";
import { Quantities } from "../../resources/quantities";
import { answer } from "../../wire/answers";
import { writeBundle, writeQuantities } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { QueueAgent, inOrderOfJoining, queueAgents } from "../agents/queue-agent";
import { explain } from "../explain/application";
import { Partition, partitions, partitionsInOrder } from "../partition";
import { Branch } from "../queues/branch";
import { addHeadroom, limitOf } from "../queues/user-limit";
import { Application, applications } from "../work/application";
import { Container, byId, writeContainers } from "../work/container";
import { containers, reservations } from "../work/ledger";
import { addTimes } from "../work/stream";
import { knownApplication } from "./look-ups";

const used = new MutableBundle();
const reserved = new MutableBundle();
const headroom = new Quantities();

export function listAgents(): void {
  const all = queueAgents.values().sort(inOrderOfJoining);
  output.int(all.length);
  for (let i = 0; i < all.length; i++) {
    all[i].write(all[i].space.used);
    output.int(all[i].partition.id);
  }
}

export function listContainers(): void {
  writeContainers(containers.values().sort(byId));
}

export function readApplication(): void {
  const application = knownApplication(input.int());
  if (application === null) return;
  answer(Status.Ok);
  output.flag(application.isActive);
  output.ints(application.queue.path, application.user.name, application.priority);
  used.clear();
  reserved.clear();
  const held = application.addHoldingsTo(new Array<Container>(0));
  for (let i = 0; i < held.length; i++)
    (held[i].is(ContainerFlag.Reserved) ? reserved : used).add(held[i].shape.bundle);
  writeBundle(used);
  writeBundle(reserved);
  writeQuantities(findHeadroom(application));
  output.int(application.asks.length);
  for (let i = 0; i < application.asks.length; i++) {
    const ask = application.asks.at(i);
    output.int(ask.id);
    output.int(ask.count);
    output.number(ask.opportunities);
  }
}

/** Over the partitions that it has asked for, or its queue's default. */
function findHeadroom(application: Application): Quantities {
  const asked = new Set<Partition>();
  for (let i = 0; i < application.asks.length; i++) asked.add(application.asks.at(i).partition);
  if (asked.size === 0) asked.add(partitions.get(application.queue.rules.defaultPartition));
  const all = asked.values();
  headroom.clear();
  for (let i = 0; i < all.length; i++) {
    const leaf = all[i].branchOf(application.queue);
    all[i].settle();
    addHeadroom(leaf.users.peek(application.user.name, leaf), headroom);
  }
  return headroom;
}

export function readQueues(): void {
  writeQueues(partitions.get(input.int()));
}

function writeQueues(partition: Partition): void {
  partition.settle();
  const branches = partition.branches;
  const pending = branches.map<Quantities>((): Quantities => new Quantities());
  const waiting = new Array<i32>(branches.length);
  for (let i = branches.length - 1; i >= 0; i--) {
    const queue = branches[i].queue;
    for (let j = 0; j < queue.applications.length; j++) addPending(queue.applications.at(j), partition, pending[i]);
    waiting[i] += queue.pending.length;
    if (i === 0) continue;
    pending[queue.parent!.index].add(pending[i]);
    waiting[queue.parent!.index] += waiting[i];
  }
  writeBranch(partition.root, pending, waiting);
}

function addPending(application: Application, partition: Partition, pending: Quantities): void {
  for (let i = 0; i < application.asks.length; i++) {
    const ask = application.asks.at(i);
    if (ask.partition === partition) addTimes(pending, ask.shape.size, ask.count);
  }
}

function writeBranch(branch: Branch, pending: Array<Quantities>, waiting: Array<i32>): void {
  const queue = branch.queue;
  output.int(queue.path);
  writeQuantities(branch.guarantee);
  writeQuantities(branch.maximum);
  writeQuantities(branch.held);
  writeQuantities(pending[queue.index]);
  const users = branch.users.values();
  output.ints(queue.activeApplications, waiting[queue.index], users.length);
  for (let i = 0; i < users.length; i++) {
    output.int(users[i].name);
    output.flag(users[i].isActive);
    writeQuantities(users[i]);
    writeQuantities(limitOf(users[i]));
  }
  output.int(branch.below.length);
  if (queue.isLeaf) return;
  for (let child = branch.children.first; child !== null; child = child!.next) {
    writeBranch(changetype<Branch>(child), pending, waiting);
  }
}

export function readTotals(): void {
  output.int(queueAgents.size);
  output.int(queueAgents.values().filter((agent: QueueAgent): bool => agent.active).length);
  output.int(containers.size);
  output.int(reservations.length);
  const inUse = partitionsInUse();
  output.int(inUse.length);
  for (let i = 0; i < inUse.length; i++) {
    output.int(inUse[i].id);
    writeQueues(inUse[i]);
  }
}

/** One without agents counts while it is asked for, so that its demand can be seen. */
function partitionsInUse(): Array<Partition> {
  const asked = new Set<Partition>();
  const all = applications.values();
  for (let i = 0; i < all.length; i++) {
    const asks = all[i].asks;
    for (let j = 0; j < asks.length; j++) if (asks.at(j).count > 0) asked.add(asks.at(j).partition);
  }
  const inUse = new Array<Partition>(0);
  for (let i = 0; i < partitionsInOrder.length; i++) {
    const partition = partitionsInOrder[i];
    if (partition.isDefault || partition.agents.length > 0 || asked.has(partition)) inUse.push(partition);
  }
  return inUse;
}

export function explainApplication(): void {
  const now = input.number();
  const application = knownApplication(input.int());
  if (application === null) return;
  answer(Status.Ok);
  explain(application, now);
}

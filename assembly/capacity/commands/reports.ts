// Commands that only read.
import { GPUS, Status } from "../../../src/engine/kernel/protocol";
import { ContainerFlag } from "../../../src/engine/kernel/queue-protocol";
import { Bundle } from "../../resources/bundle";
import { MutableBundle } from "../../resources/mutable-bundle";
import { NO_QUANTITIES, Quantities } from "../../resources/quantities";
import { answer } from "../../wire/answers";
import { writeBundle, writeQuantities } from "../../wire/codec";
import { input, output } from "../../wire/words";
import { addTimes, roundDown } from "../config/arithmetic";
import { settings } from "../config/settings";
import { explain } from "../explain/application";
import { reservations } from "../ledger/ledger";
import { claimsIn } from "../ledger/plans";
import { settle } from "../pipeline/settle";
import { Application, applications } from "../state/application";
import { Branch } from "../state/branch";
import { call } from "../state/call";
import { Container, byId } from "../state/container";
import { containers } from "../state/container-table";
import { Partition, partitions, partitionsInOrder } from "../state/partition";
import { policy } from "../state/policy";
import { QueueAgent, inOrderOfJoining, queueAgents } from "../state/queue-agent";
import { User, userIn } from "../state/users";
import { knownApplication } from "./look-ups";

const used = new MutableBundle();
const reserved = new MutableBundle();
const headroom = new Quantities();
const reach = new Quantities();
const shown = new Quantities();
/** What each user has claimed, which a report does not count as used. */
const claimed = new Map<User, Quantities>();

/** Shares of a GPU are finer than the thousandths that the host has. */
function rounded(into: MutableBundle, bundle: Bundle): Bundle {
  if (into !== bundle) into.copy(bundle);
  into.setLane(GPUS, nearest(into.lane(GPUS)));
  return into;
}

function writeAmounts(amounts: Quantities, less: Quantities = NO_QUANTITIES): void {
  shown.copy(amounts);
  shown.subtract(less);
  shown.setLane(GPUS, nearest(shown.lane(GPUS)));
  writeQuantities(shown);
}

export function listAgents(): void {
  const all = queueAgents.values().sort(inOrderOfJoining);
  output.int(all.length);
  for (let i = 0; i < all.length; i++) {
    all[i].write(rounded(used, all[i].space.used), rounded(reserved, all[i].free));
    output.int(all[i].partition.id);
  }
}

export function listContainers(): void {
  const all = containers.values().sort(byId);
  output.int(all.length);
  for (let i = 0; i < all.length; i++) {
    all[i].write();
    output.flag(all[i].isPreempted);
  }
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
  writeBundle(rounded(used, used));
  writeBundle(rounded(reserved, reserved));
  writeAmounts(findHeadroom(application));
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
    settle(all[i]);
    addHeadroom(userIn(leaf, application));
  }
  return headroom;
}

/** Adds what the user could still be given, by its own limit, its leaf's, and what the partition has left. */
function addHeadroom(user: User): void {
  const leaf = user.leaf;
  const partition = leaf.partition;
  const own = policy.calculator.limitOf(user);
  leaf.findReach(reach);
  for (let i = 0; i < own.length; i++) {
    const name = own.nameAt(i);
    const room = max(0, min(own.amountAt(i) - user.held.get(name), reach.get(name) - leaf.held.get(name)));
    const step = max(1, settings.minimum.get(name));
    headroom.adjust(
      name,
      max(0, min(roundDown(room, step), partition.total.get(name) - partition.root.held.get(name))),
    );
  }
}

export function readQueues(): void {
  writeQueues(partitions.get(input.int()));
}

function writeQueues(partition: Partition): void {
  settle(partition);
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
  const claims = claimsIn(partition);
  for (let i = 0; i < claims.length; i++) {
    const user = userIn(claims[i].leaf, claims[i].unit.application);
    if (!claimed.has(user)) claimed.set(user, new Quantities());
    claimed.get(user).add(claims[i].unit.wanted);
  }
  writeBranch(partition.root, pending, waiting);
  claimed.clear();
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
  writeAmounts(branch.held, branch.claimed);
  writeAmounts(pending[queue.index]);
  // One that has nothing but a history is kept for that alone.
  const users = branch.users.values().filter((user: User): bool => user.references > i32(user.hasHistory));
  output.ints(queue.activeApplications, waiting[queue.index], users.length);
  for (let i = 0; i < users.length; i++) {
    output.int(users[i].name);
    output.flag(users[i].isActive);
    writeAmounts(users[i].held, claimed.has(users[i]) ? claimed.get(users[i]) : NO_QUANTITIES);
    writeQuantities(policy.calculator.limitOf(users[i]));
  }
  output.int(branch.below.length);
  if (queue.isLeaf) return;
  for (let child = branch.firstChild; child !== null; child = child!.next) {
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
  call.now = now;
  explain(application);
}

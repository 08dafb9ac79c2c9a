// Who holds what. Every container and reservation begins and ends here, which keeps the running totals in step.
import { Counter } from "../../../src/kernel/protocol";
import { ContainerFlag, Locality } from "../../../src/kernel/queue-protocol";
import { PREFETCHED, keepRead } from "../../collections/prefetch";
import { Roster } from "../../collections/roster";
import { count } from "../../counters";
import { Quantities } from "../../resources/quantities";
import { QueueAgent } from "../agents/queue-agent";
import { NO_GPUS } from "../agents/space";
import { history } from "./preemption-history";
import { Branch } from "../queues/branch";
import { Ask } from "./ask";
import { Container } from "./container";
import { ContainerTable } from "./container-table";
import { placed } from "./placed";
import { review, reviewAll, withdraw } from "./waiting";

export const containers = new ContainerTable();
export const reservations = new Roster<Container>(offsetof<Container>("placeOnAgent"));

/** Takes a container's room on the agent and its place in the ask's preference. `start` or `putBack` must follow. */
export function draft(ask: Ask, agent: QueueAgent, gpuIndices: StaticArray<i32>, locality: Locality): Container {
  const container = Container.make(ask, ask.shape, agent, gpuIndices);
  container.locality = locality;
  if (agent.partition !== ask.partition) container.flags = ContainerFlag.Borrowed;
  if (ask.preference !== null) ask.preference!.count(agent, locality, -1);
  agent.take(container);
  return container;
}

export function putBack(container: Container): void {
  const preference = container.ask.preference;
  if (preference !== null) preference.count(container.agent, container.locality, 1);
  container.agent.giveBack(container);
  container.discard();
}

/** Starts the drafts at the end of `placed`, which are one ask's whole batch. */
export function start(ask: Ask, now: f64): void {
  const batch = ask.batch;
  for (let i = placed.length - batch; i < placed.length; i++) {
    const container = placed.at(i);
    container.id = count(Counter.LastContainerId);
    container.startedAt = now;
    container.endsAt = now + ask.estimateMs;
    count(Counter.TasksStarted);
    enter(container);
  }
  ask.waitingSince = now;
  ask.application.lastContainerId = placed.at(placed.length - 1).id;
  ask.partition.hold.noteServed(ask);
  if ((ask.count -= batch) > 0) return;
  withdraw(ask);
  if (ask === ask.application.master) reviewAll(ask.application);
  else review(ask);
}

/** Enters a container whose room is taken. */
export function enter(container: Container): void {
  containers.add(container);
  container.ask.containers.add(container);
  container.agent.containers.add(container);
  if (container.endsAt !== Infinity) container.agent.partition.hold.endings.add(container, container.endsAt);
  charge(container, 1);
}

export function reserve(ask: Ask, agent: QueueAgent): Container {
  const reservation = Container.make(ask, ask.shape, agent, NO_GPUS);
  reservation.flags = ContainerFlag.Reserved;
  if (ask.reservations === null) ask.reservations = new Array<Container>(0);
  ask.reservations!.push(reservation);
  agent.reservation = reservation;
  reservations.add(reservation);
  charge(reservation, 1);
  return reservation;
}

/** Ends a container or a reservation. */
export function end(container: Container): void {
  const agent = container.agent;
  const ask = container.ask;
  if (container.is(ContainerFlag.Reserved)) {
    ask.reservations!.splice(ask.reservations!.indexOf(container), 1);
    agent.reservation = null;
    reservations.remove(container);
  } else {
    containers.remove(container);
    ask.containers.remove(container);
    agent.containers.remove(container);
    if (container.endsAt !== Infinity) agent.partition.hold.endings.remove(container);
    history.unmark(container);
    agent.giveBack(container);
    agent.partition.fitMemory.noteGain(agent.free);
  }
  charge(container, -1);
  container.discard();
}

export function endAll(ending: Array<Container>): void {
  for (let i = 0; i < ending.length; i++) {
    if (i % PREFETCHED === 0) readAhead(ending, i, min(ending.length, i + PREFETCHED));
    end(ending[i]);
  }
}

/** Each container leads to records all over the heap. Every loop follows one more link, for all of them at once. */
function readAhead(ending: Array<Container>, from: i32, to: i32): void {
  let read: usize = 0;
  for (let i = from; i < to; i++) {
    const container = unchecked(ending[i]);
    read += changetype<usize>(container.agent) + changetype<usize>(containers.bucketFor(container.id));
  }
  for (let i = from; i < to; i++) {
    const agent = unchecked(ending[i]).agent;
    read += agent.free.size + agent.space.gpuCount + agent.space.used.size + agent.containers.length + agent.total.size;
  }
  for (let i = from; i < to; i++) {
    const neighbours = unchecked(ending[i]).agent.containers;
    if (neighbours.length > 0) read += neighbours.at(neighbours.length - 1).placeOnAgent;
  }
  keepRead(f64(read));
}

export function cancelReservations(ask: Ask): void {
  while (ask.reservationCount > 0) end(ask.reservations![0]);
}

function charge(container: Container, sign: i32): void {
  const application = container.ask.application;
  const size = container.shape.size;
  const leaf = container.agent.partition.branchOf(application.queue);
  const users = leaf.users;
  if (sign > 0) {
    const isHome = application.user.leaf === leaf;
    if (isHome) application.user.references++;
    container.user = isHome ? application.user : users.enter(application.user.name, leaf);
  }
  const user = container.user!;
  users.countOut(user);
  apply(user, size, sign);
  users.countIn(user);
  apply(application.used, size, sign);
  for (let branch: Branch | null = leaf; branch !== null; branch = branch.above) apply(branch.held, size, sign);
  if (container.is(ContainerFlag.Reserved)) {
    for (let branch: Branch | null = leaf; branch !== null; branch = branch.above) apply(branch.reserved, size, sign);
    application.reservations += sign;
    user.reservations += sign;
  }
  if (sign < 0) users.leave(user);
  leaf.version++;
  leaf.markStale();
  if (!leaf.isFifo) application.rerank();
  history.hasNews = true;
}

function apply(total: Quantities, size: Quantities, sign: i32): void {
  if (sign > 0) total.add(size);
  else total.subtract(size);
}

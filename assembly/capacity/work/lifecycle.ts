// The beginning and the end of applications, and changes to their asks.
import { AskFlag } from "../../../src/kernel/queue-protocol";
import { Quantities } from "../../resources/quantities";
import { defaultPartition } from "../partition";
import { Queue } from "../queues/queue";
import { Application, applications } from "./application";
import { Ask } from "./ask";
import { Container } from "./container";
import { cancelReservations, endAll } from "./ledger";
import { Terms } from "./terms";
import { review, reviewAll, withdraw } from "./waiting";

/** It is neither active nor among its leaf's pending applications yet. */
export function open(slot: i32, queue: Queue, userName: i32, priority: i32): Application {
  const leaf = defaultPartition.branchOf(queue);
  const application = new Application(slot, queue, leaf.users.enter(userName, leaf), priority);
  application.user.applications++;
  applications.set(slot, application);
  queue.applications.add(application);
  return application;
}

/** For the newest application, which goes behind all others of its priority. */
export function leavePending(application: Application): void {
  const pending = application.queue.pending;
  let place = pending.push(application) - 1;
  for (; place > 0 && pending[place - 1].priority < application.priority; place--) pending[place] = pending[place - 1];
  pending[place] = application;
}

export function takeFromPending(application: Application): void {
  const pending = application.queue.pending;
  pending.splice(pending.indexOf(application), 1);
}

export function activate(application: Application): void {
  application.isActive = true;
  countActive(application, 1);
  chargeMaster(application, 1);
  reviewAll(application);
}

/** Returns what it held. */
export function close(application: Application): Array<Container> {
  const holdings = application.addHoldingsTo(new Array<Container>(0));
  endAll(holdings);
  if (application.isActive) {
    chargeMaster(application, -1);
    countActive(application, -1);
    application.isActive = false;
    reviewAll(application);
  } else {
    takeFromPending(application);
  }
  application.user.applications--;
  application.user.leaf.users.leave(application.user);
  application.queue.applications.remove(application);
  applications.remove(application.slot);
  return holdings;
}

/** Makes or replaces the ask that the terms name. */
export function applyTerms(application: Application, terms: Terms, isAdded: bool, now: f64): Ask {
  const partition = terms.partition;
  const shape = partition.fitMemory.shapeOf(terms.resources, terms.gpuShare, terms.constraints);
  let found = application.findAsk(terms.id);
  if (found === null) {
    found = new Ask(terms.id, application, application.asks.length, shape, partition, terms.count);
    application.addAsk(found);
  }
  const ask = found;
  const master = application.master;
  chargeMaster(application, -1);
  withdraw(ask);
  if (ask.partition !== partition) ask.partition.hold.noteChangeOf(ask);
  const isSame = ask.partition === partition && ask.shape.is(terms.resources, terms.gpuShare, terms.constraints);
  if (!isSame || ask.flags !== terms.flags) cancelReservations(ask);

  if (ask.count === 0) ask.waitingSince = now;
  ask.shape = shape;
  ask.partition = partition;
  terms.writeInto(ask, isAdded);
  if (master === ask || ask.is(AskFlag.Master)) application.master = findMaster(application);
  chargeMaster(application, 1);
  if (!application.user.leaf.isFifo) application.rerank();
  if (master === ask || application.master !== master) reviewAll(application);
  else review(ask);
  return ask;
}

function findMaster(application: Application): Ask | null {
  const asks = application.asks;
  for (let i = 0; i < asks.length; i++) if (asks.at(i).is(AskFlag.Master)) return asks.at(i);
  return null;
}

function countActive(application: Application, change: i32): void {
  for (let queue: Queue | null = application.queue; queue !== null; queue = queue.parent) {
    queue.activeApplications += change;
  }
}

/** A master counts against the limits on masters for as long as its application is active. */
function chargeMaster(application: Application, sign: i32): void {
  const master = application.master;
  if (master === null || !application.isActive) return;
  const leaf = master.partition.branchOf(application.queue);
  const name = application.user.name;
  const user = sign > 0 ? leaf.users.enter(name, leaf) : leaf.users.peek(name, leaf);
  if (user.masters === null) user.masters = new Quantities();
  if (sign > 0) {
    leaf.masters.add(master.shape.size);
    user.masters!.add(master.shape.size);
  } else {
    leaf.masters.subtract(master.shape.size);
    user.masters!.subtract(master.shape.size);
    leaf.users.leave(user);
  }
}

// Puts asks into the ordered tree, and takes them out.
import { AskFlag } from "../../../src/kernel/queue-protocol";
import { fold, foldObject } from "../../collections/hash";
import { history } from "./preemption-history";
import { User } from "../queues/users";
import { Application } from "./application";
import { Ask } from "./ask";
import { Stream } from "./stream";

const streams = new Map<u64, Stream>();

/** Call after any change to an ask. `withdraw` must come first if its shape, flags, order or batch have changed. */
export function review(ask: Ask): void {
  const application = ask.application;
  const master = application.master;
  const isHeldUp = master !== null && master !== ask && master.count > 0;
  if (ask.count === 0 || !application.isActive || isHeldUp) withdraw(ask);
  else if (ask.stream === null) enlist(ask);
  ask.partition.hold.noteChangeOf(ask);
}

export function reviewAll(application: Application): void {
  for (let i = 0; i < application.asks.length; i++) review(application.asks.at(i));
}

export function withdraw(ask: Ask): void {
  const stream = ask.stream;
  if (stream === null) return;
  const user = stream.user;
  const leaf = user.leaf;
  stream.detach(ask);
  noteChange(user);
  if (stream.children.first !== null) return;
  ask.partition.fitMemory.remove(stream);
  leaf.detach(stream);
  leaf.noteStreamChange();
  if (streams.has(stream.key) && streams.get(stream.key) === stream) streams.delete(stream.key);
  ask.partition.rivalry.remove(stream);
  leaf.users.leave(user);
}

function enlist(ask: Ask): void {
  const leaf = ask.partition.branchOf(ask.application.queue);
  const user = leaf.users.enter(ask.application.user.name, leaf);
  ask.prepareRank();
  const flags = ask.flags & (AskFlag.Gang | AskFlag.Master | AskFlag.Strict);
  let key = fold(fold(foldObject(foldObject(0, user), ask.shape), ask.batch), flags);
  // Where a strict ask can go is its own affair.
  if (ask.is(AskFlag.Strict)) key = foldObject(key, ask);
  let stream = streams.has(key) && !ask.is(AskFlag.Strict) ? streams.get(key) : null;
  const isAlike = stream !== null && stream.user === user && stream.shape === ask.shape;
  if (isAlike && stream!.batch === ask.batch && stream!.flags === flags) leaf.users.leave(user);
  else stream = openStream(key, user, ask, flags);
  stream!.attach(ask);
  noteChange(user);
}

function openStream(key: u64, user: User, ask: Ask, flags: i32): Stream {
  const stream = new Stream(key, user, ask.shape, ask.batch, flags);
  streams.set(key, stream);
  ask.partition.fitMemory.add(stream);
  stream.rankAs(ask);
  stream.wake();
  user.leaf.attach(stream);
  ask.partition.rivalry.add(stream);
  return stream;
}

function noteChange(user: User): void {
  user.leaf.version++;
  history.hasNews = true;
}

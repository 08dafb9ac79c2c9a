// One pass of `schedule` over a partition: the neediest leaf places its first ask that can be, again and again.
import { AskFlag } from "../../../src/kernel/queue-protocol";
import { List } from "../../collections/list";
import { futures } from "../agents/futures";
import { Partition } from "../partition";
import { Branch } from "../queues/branch";
import { settings } from "../settings";
import { VIABLE, wanting } from "../work/appetite";
import { Ask } from "../work/ask";
import { AskOrder } from "../work/ask-order";
import { passOnPlaced, placed } from "../work/placed";
import { Stream } from "../work/stream";
import { Hold, isEntitled } from "./hold";
import { OwnLimits, firstFull, leavesLimitsFor, mayLead, passesOwnLimits } from "./limits";
import { placer } from "./placer";
import { fetchTrail, leaveTrail } from "./trail";
import { isViable, surveyFor } from "./viability";

const order = new AskOrder();
const ownLimits = new OwnLimits();
const stalled = new List<Branch>();

export function runPass(partition: Partition, now: f64): void {
  let from: i32;
  surveyFor(partition);
  do {
    from = placed.length;
    serveLeaves(partition, now);
  } while (placed.length > from && hasUpset(partition.hold, from, now));
  surveyFor(null);
}

/** Whether the placements from that one on have ended the hold or moved it, which may let in what it kept out. */
function hasUpset(hold: Hold, from: i32, now: f64): bool {
  if (hold.ask === null) return false;
  for (let i = from; !hold.isTimed && i < placed.length; i++) if (futures.has(placed.at(i).agent)) return true;
  return !mayStillHold(hold.ask!, now);
}

function serveLeaves(partition: Partition, now: f64): void {
  partition.settle();
  partition.fitMemory.beginPass();
  serveHolder(partition, now);
  for (let leaf = neediestLeaf(partition); leaf !== null; leaf = neediestLeaf(partition)) {
    fetchTrail(leaf);
    const wasHeld = partition.hold.ask !== null;
    if (leaf.closedAt === leaf.version || !serveLeaf(leaf, now)) {
      leaf.setStalled(true);
      stalled.push(leaf);
    } else if (wasHeld && partition.hold.ask === null) {
      // What the hold kept out has another chance.
      resumeStalled();
      partition.fitMemory.beginPass();
    }
    passOnPlaced();
  }
  resumeStalled();
}

function resumeStalled(): void {
  while (stalled.length > 0) stalled.pop().setStalled(false);
}

/** Whether the holder is still one, after a change of limits, agents or settings. */
export function mayStillHold(ask: Ask, now: f64): bool {
  const stream = ask.stream!;
  return stream.leaf.isAccessible && isEntitled(ask, now) && isViable(stream) && passesOwnLimits(stream);
}

function serveHolder(partition: Partition, now: f64): void {
  const hold = partition.hold;
  const ask = hold.ask;
  if (ask === null) return;
  if (!mayStillHold(ask, now) || (!tryToPlace(ask, now) && !hold.plan(ask, now))) hold.drop();
}

function neediestLeaf(partition: Partition): Branch | null {
  // While nobody holds, a leaf whose asks do not fit is visited too, since its first may become the holder.
  const filter = wanting(partition.fitMemory.hopefulBits | (partition.hold.ask === null ? VIABLE : 0));
  let branch = partition.root;
  branch.refresh();
  while (!branch.isLeaf) {
    const first = branch.children.firstMatching(filter);
    if (first === null) return null;
    branch = changetype<Branch>(first);
  }
  return branch;
}

/** Places one batch, if it can. */
function serveLeaf(leaf: Branch, now: f64): bool {
  const partition = leaf.partition;
  order.begin(leaf);
  ownLimits.begin(now);
  let head = nextAllowed(leaf);
  if (head === null && ownLimits.keeper === null) leaf.closedAt = leaf.version;
  for (; head !== null; head = nextAllowed(leaf)) {
    if (tryToPlace(head, now)) return true;
    if (mayLead(head.stream!)) break;
  }
  if (head === null) return false;
  const hold = partition.hold;
  if (hold.ask === null && isEntitled(head, now) && hold.plan(head, now)) hold.ask = head;
  for (let ask: Ask | null = head; ask !== null; ask = order.next(wanting(partition.fitMemory.hopefulBits))) {
    if (ask !== head && ownLimits.refuses(ask.stream!, false)) continue;
    if (ask !== head && tryToPlace(ask, now)) return true;
    passOver(ask, now);
  }
  return false;
}

/** The next ask that could run on an empty cluster, and that the leaf's own limits allow now. */
function nextAllowed(leaf: Branch): Ask | null {
  for (let stream = order.nextStream(wanting(VIABLE)); stream !== null; stream = order.nextStream(wanting(VIABLE))) {
    if (!isViable(stream)) leaf.partition.fitMemory.giveUpOn(stream);
    else if (!ownLimits.refuses(stream, true)) return stream.first;
  }
  return null;
}

function tryToPlace(ask: Ask, now: f64): bool {
  const stream = ask.stream!;
  const partition = ask.partition;
  if (stream.batch > stream.shape.mostThatFit || firstFull(stream.leaf.above, stream.wanted, null) !== null)
    return false;
  placer.prepare(ask, stream.wanted, partition, now);
  if (placer.isLate && !leavesLimitsFor(partition.hold.ask!.stream!, stream)) return false;
  if (placer.place(ask, now)) {
    leaveTrail(ask, stream);
    return true;
  }
  const hold = partition.hold;
  // A bar is remembered for the rest of the pass only if it bars every ask of the shape alike.
  const isBarSame = !settings.preemption.isOn && !hold.isTimed && (hold.ask === null || now < hold.yieldsAt);
  if (!ask.is(AskFlag.Strict) && (!placer.wasBarred || (isBarSame && placer.fitted === 0))) {
    partition.fitMemory.noteMostThatFit(stream.shape, placer.fitted);
  }
  return false;
}

function passOver(ask: Ask, now: f64): void {
  const stream: Stream = ask.stream!;
  if (stream.batch > stream.shape.mostThatFit) ask.partition.fitMemory.putToSleep(stream);
  else order.revisit(ask.partition.hold.nextInTime(ask, now));
}

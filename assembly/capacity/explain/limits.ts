// The limits of queues and users that an ask meets.
import { NONE } from "../../../src/kernel/protocol";
import { Wait } from "../../../src/kernel/queue-protocol";
import { Quantities } from "../../resources/quantities";
import { dominantName, nameOver } from "../calculator";
import { Partition } from "../partition";
import { Branch } from "../queues/branch";
import { limitOf, mayTake } from "../queues/user-limit";
import { OwnLimits, firstFull, leavesLimitsFor, mayLead } from "../schedule/limits";
import { placer } from "../schedule/placer";
import { isViable } from "../schedule/viability";
import { settings } from "../settings";
import { Ask } from "../work/ask";
import { Stream } from "../work/stream";
import { findings, noteForAll } from "./findings";

const ownLimits = new OwnLimits();

export function noteMaximum(wait: Wait, ask: Ask, branch: Branch, used: Quantities, wanted: Quantities): void {
  const finding = noteForAll(wait, ask, branch.partition);
  finding.queue = branch.queue.path;
  finding.setAmounts(nameOver(used, wanted, branch.ceiling), branch.ceiling, used, wanted);
}

/** The placer must be prepared for the ask. */
export function explainLimits(ask: Ask, now: f64): void {
  const stream = ask.stream!;
  const partition = ask.partition;
  const user = stream.user;
  const wanted = stream.wanted;
  const before = findings.length;
  if (!mayTake(user, wanted)) {
    const limit = limitOf(user);
    const over = settings.isExact ? nameOver(user, wanted, limit) : NONE;
    const name = over === NONE ? dominantName(user, partition.scale) : over;
    noteForAll(Wait.UserAtLimit, ask, partition).setAmounts(name, limit, user, wanted);
  }
  const full = firstFull(stream.leaf, wanted, null);
  if (full !== null) noteMaximum(Wait.QueueAtMaximum, ask, full, full.held, wanted);
  const keeper: Ask | null = findings.length > before ? null : findKeeper(ask, now);
  if (keeper !== null) noteForAll(Wait.KeptForEarlier, ask, partition).other = keeper.application.slot;
}

/** In a shared partition, only the queues' maximums bind an ask that borrows. */
export function explainLenderLimits(ask: Ask, partition: Partition): void {
  const leaf = partition.branchOf(ask.application.queue);
  const wanted = ask.stream!.wanted;
  const holder = partition.hold.ask;
  const full = firstFull(leaf, wanted, null);
  if (full !== null) {
    noteMaximum(Wait.QueueAtMaximum, ask, full, full.held, wanted);
  } else if (placer.isLate && firstFull(leaf, wanted, holder!.stream) !== null) {
    noteForAll(Wait.KeptForEarlier, ask, partition).other = holder!.application.slot;
  }
}

/** The earlier ask for which a limit keeps what this one would need. */
function findKeeper(ask: Ask, now: f64): Ask | null {
  const stream = ask.stream!;
  const holder = ask.partition.hold.ask;
  if (ask === holder) return null;
  ownLimits.begin(now);
  for (let node = stream.leaf.children.first; node !== stream; node = node!.next) {
    const earlier = changetype<Stream>(node);
    if (isViable(earlier) && !ownLimits.refuses(earlier, true) && mayLead(earlier)) break;
  }
  if (ownLimits.refuses(stream, false)) return ownLimits.keeper!.first;
  if (placer.isLate && !leavesLimitsFor(holder!.stream!, stream)) return holder;
  return null;
}

// A heartbeat, as YARN's CapacityScheduler runs it: descents from the root, each for one container or reservation.
import { LANES } from "../../../src/engine/kernel/constants";
import { Locality, SkipReason, Verdict } from "../../generated/scheduler";
import { Quantities } from "../../resources/quantities";
import { settings } from "../config/settings";
import { placed } from "../ledger/placed";
import { settle } from "../pipeline/settle";
import { Branch } from "../state/branch";
import { call } from "../state/call";
import { defaultPartition } from "../state/partition";
import { policy } from "../state/policy";
import { QueueAgent } from "../state/queue-agent";
import { firstPresent, nextPresent } from "../tree/query";
import { activities } from "./activities";
import { LeafVisit } from "./leaf-visit";
import { retry } from "./reserving";

/** What a descent knows at one depth of the tree. */
class Level {
  readonly limit: Quantities = new Quantities();
  /** The room that blocked queues below wait for, which their later siblings do not get. */
  readonly blocked: Quantities = new Quantities();
}

const levels = new Array<Level>(0);
const unreserved = new Quantities();
let visit: LeafVisit | null = null;

export function runHeartbeat(agent: QueueAgent): void {
  const partition = agent.partition;
  settle(partition);
  const reservation = agent.reservation;
  if (reservation !== null || !agent.active || !hasRoomForLeast(agent)) {
    const record = activities.enter(partition.root);
    const skipReason =
      reservation !== null ? SkipReason.None : agent.active ? SkipReason.AgentFull : SkipReason.AgentInactive;
    const verdict = reservation === null ? Verdict.Skipped : retry(reservation);
    return activities.leave(record, verdict, skipReason);
  }

  if (visit === null) visit = new LeafVisit(agent, false);
  visit!.agent = agent;
  const most = settings.heartbeat;
  for (let offSwitch = 0; placed.length < most.maxContainers && offSwitch < most.maxOffSwitch && call.budget > 0;) {
    let verdict = descendFromRoot(agent, false);
    if (verdict === Verdict.Skipped && partition.isShared) verdict = descendFromRoot(agent, true);
    if (verdict !== Verdict.Allocated || !hasRoomForLeast(agent)) return;
    offSwitch += i32(placed.at(placed.length - 1).locality === Locality.OffSwitch);
  }
}

function hasRoomForLeast(agent: QueueAgent): bool {
  for (let name = 0; name < LANES; name++) {
    if (settings.counts(name) && agent.free.lane(name) < settings.minimum.lane(name)) return false;
  }
  return !agent.free.isEmpty;
}

function descendFromRoot(agent: QueueAgent, isBorrowing: bool): Verdict {
  settle(agent.partition);
  if (isBorrowing) settle(defaultPartition);
  visit!.isBorrowing = isBorrowing;
  levelAt(0).limit.copy(agent.partition.total);
  return descend(agent.partition.root, 0);
}

function levelAt(depth: i32): Level {
  if (depth === levels.length) levels.push(new Level());
  return levels[depth];
}

/** The level's limit is the branch's own by now. Returns Allocated, Reserved or Skipped. */
function descend(branch: Branch, depth: i32): Verdict {
  const level = levels[depth];
  const record = activities.enter(branch);
  let verdict = Verdict.Skipped;
  let skipReason = skipReasonOf(branch, level.limit);
  level.blocked.clear();
  if (skipReason === SkipReason.None && branch.queue.isLeaf) {
    visit!.run(branch, level.limit);
    verdict = visit!.verdict;
    skipReason = visit!.skipReason;
    if (skipReason === SkipReason.NoHeadroom) {
      level.blocked.copy(level.limit);
      level.blocked.subtract(branch.held);
    }
  } else if (skipReason === SkipReason.None) {
    verdict = descendToChildren(branch, depth);
  }
  activities.leave(record, verdict === Verdict.Skipped ? verdict : Verdict.Accepted, skipReason);
  return verdict;
}

function descendToChildren(branch: Branch, depth: i32): Verdict {
  const level = levels[depth];
  const below = levelAt(depth + 1);
  const isBorrowing = visit!.isBorrowing;
  const seesAll = activities.isOn || isBorrowing;
  for (let node = seesAll ? branch.firstChild : firstPresent(branch); node !== null;) {
    const child = changetype<Branch>(node);
    below.limit.copy(level.limit);
    below.limit.subtract(level.blocked);
    child.narrow(below.limit);
    if (!child.queue.isHidden) {
      const verdict = descend(child, depth + 1);
      if (verdict !== Verdict.Skipped) return verdict;
      level.blocked.add(below.blocked);
    }
    node = seesAll ? child.next : nextPresent(child);
  }
  return Verdict.Skipped;
}

/** A leaf's own check of its limit depends on the application, and is left to the visit. */
function skipReasonOf(branch: Branch, limit: Quantities): SkipReason {
  const isBorrowing = visit!.isBorrowing;
  if (!isBorrowing && !branch.isAccessible) return SkipReason.PartitionClosed;
  const home = isBorrowing ? defaultPartition.branchOf(branch.queue) : branch;
  if (!home.waits) return SkipReason.NoDemand;
  if (branch.isLeaf) return SkipReason.None;
  unreserved.copy(branch.held);
  if (settings.heartbeat.continueLooking) unreserved.subtract(branch.reserved);
  return policy.calculator.isAtLimit(unreserved, limit, branch.partition.scale)
    ? SkipReason.QueueAtMaximum
    : SkipReason.None;
}

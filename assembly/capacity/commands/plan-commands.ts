// A partition's usage, holds and claims, from a snapshot. Each function returns whether they agree with the rest.
import {
  BadPlan,
  RestorePartitionCommand,
  StoredClaim,
  StoredHold,
  StoredPartition,
  StoredSpot,
  reject,
} from "../../generated/scheduler";
import { UNIT } from "../../resources/entry";
import { settings } from "../config/settings";
import { setClaim } from "../ledger/leaving";
import { claimSpot, countPreferred, enterClaim, enterHold, holdLedBy, setSpots } from "../ledger/plans";
import { Container } from "../state/container";
import { containers } from "../state/container-table";
import { partitions } from "../state/partition";
import { Claim, Hold, Spot } from "../state/plan";
import { policy } from "../state/policy";
import { queues } from "../state/queue";
import { queueAgents } from "../state/queue-agent";
import { Part, Unit, unitLedBy } from "../state/unit";
import { findAskOf } from "./look-ups";

export function restorePartition(command: RestorePartitionCommand): void {
  const state = command.state;
  if (
    restoreUsage(state) &&
    state.holds.every((each) => restoreHold(each)) &&
    state.claims.every((each) => restoreClaim(each))
  )
    command.reply();
  else reject(new BadPlan());
}

function restoreUsage(state: StoredPartition): bool {
  const partition = partitions.get(state.partition);
  if (partition.agents.length === 0) return false;
  partition.endlessBefore = state.endlessBefore;
  for (let i = 0; i < state.runTimes.length; i++) partition.runTimes.add(state.runTimes[i]);
  for (let i = 0; i < state.queues.length; i++) {
    const stored = state.queues[i];
    const queue = queues.find(stored.queue);
    if (queue === null) return false;
    const branch = partition.branchOf(queue);
    branch.setHistory(stored.usage, stored.unservedMs, stored.longRunMs);
    branch.served = stored.served;
    branch.heldMs = stored.heldMs;
    branch.endedAt = stored.endedAt;
    for (let j = 0; j < stored.users.length; j++) {
      if (!branch.isFair) return false;
      const user = stored.users[j];
      branch.users.peek(user.user, branch).setHistory(user.usage, user.unservedMs, user.longRunMs);
    }
  }
  return true;
}

function restoreHold(stored: StoredHold): bool {
  const unit = findUnit(stored.applicationId, stored.askId);
  // Format 1 had holds for asks that now start with another, and those wait for their turn again.
  if (unit === null) return stored.spots.length === 0;
  const spots = toSpots(stored.spots, unit, false);
  if (spots === null || holdLedBy(unit.lead) !== null) return false;
  const hold = new Hold(unit);
  setSpots(hold, spots, stored.startsAt);
  enterHold(hold);
  return true;
}

function restoreClaim(stored: StoredClaim): bool {
  const unit = findUnit(stored.applicationId, stored.askId);
  const spots: Array<Spot> | null = unit === null ? null : toSpots(stored.spots, unit, true);
  if (spots === null || !settings.preemption.kills) return false;
  const victims = new Array<Container>(0);
  for (let i = 0; i < stored.victims.length; i++) {
    const container = containers.find(stored.victims[i]);
    if (container === null || container.mark === null || container.mark!.claim !== null) return false;
    victims.push(container);
  }
  const claim = new Claim(unit!);
  for (let i = 0; i < spots.length; i++) claimSpot(claim, spots[i]);
  // The stored preferences are what the claims left of them.
  countPreferred(claim, 1);
  for (let i = 0; i < victims.length; i++) setClaim(victims[i], claim);
  enterClaim(claim);
  return true;
}

function findUnit(slot: i32, askId: i32): Unit | null {
  const lead = findAskOf(slot, askId);
  return lead === null || lead.group === null || policy.isHeartbeat ? null : unitLedBy(lead);
}

/** Null unless there is one for each container of the unit. A hold may also have none. */
function toSpots(stored: Array<StoredSpot>, unit: Unit, isClaim: bool): Array<Spot> | null {
  const spots = new Array<Spot>(0);
  const counts = new Map<Part, i32>();
  for (let i = 0; i < stored.length; i++) {
    const ask = unit.application.findAsk(stored[i].askId);
    const agent = queueAgents.find(stored[i].agentId);
    const gpuIndices = stored[i].gpuIndices;
    const part: Part | null = ask === null ? null : unit.partOf(ask);
    if (part === null || agent === null || agent.partition !== unit.lead.partition) return null;
    counts.set(part, counts.has(part) ? counts.get(part) + 1 : 1);
    if (counts.get(part) > part.count || (isClaim && gpuIndices.length !== i32(ceil(part.shape.gpus / UNIT))))
      return null;
    spots.push(new Spot(part.ask, part.shape, agent, gpuIndices, stored[i].locality));
  }
  return spots.length === unit.size || (spots.length === 0 && !isClaim) ? spots : null;
}

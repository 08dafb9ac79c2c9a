// A partition's usage, holds and claims, to and from a snapshot.
import { Status } from "../../../src/engine/kernel/protocol";
import { Locality } from "../../../src/engine/kernel/queue-protocol";
import { UNIT } from "../../resources/entry";
import { answer } from "../../wire/answers";
import { input, output } from "../../wire/words";
import { settings } from "../config/settings";
import { setClaim } from "../ledger/leaving";
import { claimSpot, claimsIn, countPreferred, enterClaim, enterHold, holdLedBy, setSpots } from "../ledger/plans";
import { Container } from "../state/container";
import { containers } from "../state/container-table";
import { Mark } from "../state/marks";
import { Partition, partitions, partitionsInOrder } from "../state/partition";
import { Party } from "../state/party";
import { Claim, Hold, Plan, Spot } from "../state/plan";
import { policy } from "../state/policy";
import { queues } from "../state/queue";
import { queueAgents } from "../state/queue-agent";
import { Part, Unit, unitLedBy } from "../state/unit";
import { User } from "../state/users";
import { readGpuIndices } from "./container-commands";
import { findAskOf } from "./look-ups";

export function dumpPartitions(): void {
  const all = partitionsInOrder.filter((partition: Partition): bool => partition.agents.length > 0);
  output.int(all.length);
  for (let i = 0; i < all.length; i++) {
    const holds = all[i].holds;
    const claims = claimsIn(all[i]);
    output.int(all[i].id);
    writeUsage(all[i]);
    output.int(holds.length);
    for (let j = 0; j < holds.length; j++) {
      writePlan(holds[j]);
      output.number(holds[j].startsAt);
    }
    output.int(claims.length);
    for (let j = 0; j < claims.length; j++) {
      writePlan(claims[j]);
      writeNumbers(
        claims[j].victims
          .toArray()
          .map<f64>((mark: Mark): f64 => mark.container.id)
          .sort(),
      );
    }
  }
}

function writeUsage(partition: Partition): void {
  output.number(partition.endlessBefore);
  writeNumbers(partition.runTimes.values());
  output.int(partition.branches.length);
  for (let i = 0; i < partition.branches.length; i++) {
    const branch = partition.branches[i];
    const users = branch.users.values().filter((user: User): bool => user.hasHistory);
    output.int(branch.queue.path);
    writeHistory(branch);
    output.number(branch.served);
    output.number(branch.heldMs);
    output.number(branch.endedAt);
    output.int(users.length);
    for (let j = 0; j < users.length; j++) {
      output.int(users[j].name);
      writeHistory(users[j]);
    }
  }
}

function writeHistory(party: Party): void {
  output.number(party.usage);
  output.number(party.unservedMs);
  output.number(party.longRunMs);
}

function readHistory(party: Party): void {
  party.setHistory(input.number(), input.number(), input.number());
}

function writePlan(plan: Plan): void {
  output.ints(plan.unit.application.slot, plan.unit.lead.id, plan.spots.length);
  for (let i = 0; i < plan.spots.length; i++) {
    const spot = plan.spots[i];
    output.ints(spot.ask.id, spot.agent.slot, spot.locality);
    output.int(spot.gpuIndices.length);
    for (let j = 0; j < spot.gpuIndices.length; j++) output.int(spot.gpuIndices[j]);
  }
}

function writeNumbers(numbers: Array<f64>): void {
  output.int(numbers.length);
  for (let i = 0; i < numbers.length; i++) output.number(numbers[i]);
}

export function restoreUsage(): void {
  const partition = partitions.get(input.int());
  if (partition.agents.length === 0) return answer(Status.BadPlan);
  partition.endlessBefore = input.number();
  for (let left = input.int(); left > 0; left--) partition.runTimes.add(input.number());
  for (let left = input.int(); left > 0; left--) {
    const queue = queues.find(input.int());
    if (queue === null) return answer(Status.BadPlan);
    const branch = partition.branchOf(queue);
    readHistory(branch);
    branch.served = input.number();
    branch.heldMs = input.number();
    branch.endedAt = input.number();
    for (let users = input.int(); users > 0; users--) {
      if (!branch.isFair) return answer(Status.BadPlan);
      readHistory(branch.users.peek(input.int(), branch));
    }
  }
  answer(Status.Ok);
}

export function restoreHold(): void {
  const unit = readUnit();
  // Format 1 had holds for asks that now start with another, and those wait for their turn again.
  if (unit === null) return answer(input.int() === 0 ? Status.Ok : Status.BadPlan);
  const spots = readSpots(unit, false);
  if (spots === null || holdLedBy(unit.lead) !== null) return answer(Status.BadPlan);
  const hold = new Hold(unit);
  setSpots(hold, spots, input.number());
  enterHold(hold);
  answer(Status.Ok);
}

export function restoreClaim(): void {
  const unit = readUnit();
  const spots: Array<Spot> | null = unit === null ? null : readSpots(unit, true);
  if (spots === null || !settings.preemption.kills) return answer(Status.BadPlan);
  const victims = new Array<Container>(0);
  for (let left = input.int(); left > 0; left--) {
    const container = containers.find(input.number());
    if (container === null || container.mark === null || container.mark!.claim !== null) return answer(Status.BadPlan);
    victims.push(container);
  }
  const claim = new Claim(unit!);
  for (let i = 0; i < spots.length; i++) claimSpot(claim, spots[i]);
  // The stored preferences are what the claims left of them.
  countPreferred(claim, 1);
  for (let i = 0; i < victims.length; i++) setClaim(victims[i], claim);
  enterClaim(claim);
  answer(Status.Ok);
}

function readUnit(): Unit | null {
  const lead = findAskOf(input.int(), input.int());
  return lead === null || lead.group === null || policy.isHeartbeat ? null : unitLedBy(lead);
}

/** Null unless there is one for each container of the unit. A hold may also have none. */
function readSpots(unit: Unit, isClaim: bool): Array<Spot> | null {
  const spots = new Array<Spot>(0);
  const counts = new Map<Part, i32>();
  for (let left = input.int(); left > 0; left--) {
    const ask = unit.application.findAsk(input.int());
    const agent = queueAgents.find(input.int());
    const locality: Locality = input.int();
    const gpuIndices = readGpuIndices()!;
    const part: Part | null = ask === null ? null : unit.partOf(ask);
    if (part === null || agent === null || agent.partition !== unit.lead.partition) return null;
    counts.set(part, counts.has(part) ? counts.get(part) + 1 : 1);
    if (counts.get(part) > part.count || (isClaim && gpuIndices.length !== i32(ceil(part.shape.gpus / UNIT))))
      return null;
    spots.push(new Spot(part.ask, part.shape, agent, gpuIndices, locality));
  }
  return spots.length === unit.size || (spots.length === 0 && !isClaim) ? spots : null;
}

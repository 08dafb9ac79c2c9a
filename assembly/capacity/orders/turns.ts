// Usage goes by the minute, in which a dispatcher starts millions of containers. So its siblings also count turns: their
// ratio, summed over the rounds in which they held it. A round is as long as a container typically runs.
import { Quantities } from "../../resources/quantities";
import { Branch } from "../state/branch";
import { Container } from "../state/container";
import { Tenant } from "../state/tenant";
import { User } from "../state/users";
import { keepDebtor } from "./debtors";

/** How many rounds a sibling can be ahead of the level, or behind it. */
const MOST_ROUNDS: f64 = 16;
/** It keeps turns finite for one that holds what it has no guarantee of. */
const LARGEST_RATIO: f64 = 1e9;

let chargings: u32 = 0;

/** Call before `chargeHolders`, so that each tenant is charged once for all its containers. */
export function beginCharging(): void {
  chargings++;
}

export function chargeHolders(container: Container, rounds: f64): void {
  const user = container.user!;
  if (user.leaf.isFair && chargeUnder(user.leaf, user, rounds)) keepDebtor(user);
  for (let branch = user.leaf; branch.above !== null; branch = branch.above!)
    chargeUnder(branch.above!, branch, rounds);
}

/** Returns whether it was charged. */
function chargeUnder(parent: Branch, child: Tenant, rounds: f64): bool {
  // Using what nobody wants costs nothing.
  if (child.chargedIn === chargings || !parent.waits) return false;
  child.chargedIn = chargings;
  rescaleTurns(parent);
  const ratio = min(child.findRatio(), LARGEST_RATIO);
  const before = max(child.turns, parent.turnLevel - ratio - MOST_ROUNDS);
  child.turns = max(before, min(before + ratio * rounds, parent.turnLevel + ratio * MOST_ROUNDS));
  if (child.isNewcomer) parent.entryLevel = max(parent.entryLevel, child.turns);
  child.isNewcomer = false;
  child.markStale();
  return true;
}

/** Call before a user comes to wait for that much. Those who did not wait until now have saved no turns. */
export function catchUp(user: User, wanted: Quantities): void {
  if (user.leaf.isFair) catchUpUnder(user.leaf, user, wanted);
  for (let branch = user.leaf; branch.above !== null; branch = branch.above!)
    catchUpUnder(branch.above!, branch, wanted);
}

/**
 * A newcomer starts where earlier ones have got to, but at most one of its own rounds behind the level. If all started
 * at the level, a stream of them would hold it still, and nobody who has had a turn would get another.
 */
function catchUpUnder(parent: Branch, child: Tenant, wanted: Quantities): void {
  const level = parent.turnLevel;
  if (child.waits || (child.turns >= level && child.chargedIn !== 0)) return;
  if (child.held.isZero) {
    child.turns = max(level, min(parent.entryLevel, level + min(child.ratioFor(wanted), LARGEST_RATIO)));
    child.isNewcomer = true;
  } else {
    child.turns = max(child.turns, level - child.findRatio());
  }
  child.markStale();
}

/** The guarantee that the ratios of its children go by, or are in proportion to. */
function fractionBelow(parent: Branch): f64 {
  const template = parent.queue.template;
  if (template !== null) return parent.partition.branchOf(template).fraction;
  return parent.template === null ? parent.fraction : parent.template!.fraction;
}

/**
 * Among a thousand leaves a turn counts for a thousand, which the few that stay would take as many rounds to make up.
 * So distances from the level shrink whenever guarantees have more than doubled.
 */
function rescaleTurns(parent: Branch): void {
  const least = parent.leastFraction;
  const fraction = fractionBelow(parent);
  if (fraction < least) parent.leastFraction = fraction;
  if (fraction <= 2 * least) return;
  parent.leastFraction = fraction;
  const level = parent.turnLevel;
  parent.entryLevel = level;
  if (parent.isLeaf) {
    const users = parent.users.values();
    for (let i = 0; i < users.length; i++) shrinkTurns(users[i], level, least / fraction);
  } else {
    for (let child = parent.firstChild; child !== null; child = child!.next)
      shrinkTurns(changetype<Tenant>(child), level, least / fraction);
  }
}

function shrinkTurns(child: Tenant, level: f64, factor: f64): void {
  child.turns = level + (child.turns - level) * factor;
  child.markStale();
}

// Usage goes by the minute, in which a dispatcher starts millions of containers. So its siblings also count turns: their
// ratio, summed over the rounds in which they held it. A round is as long as a container typically runs.
import { Branch } from "../state/branch";
import { Container } from "../state/container";
import { Tenant } from "../state/tenant";
import { User } from "../state/users";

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
  if (user.leaf.isFair) chargeUnder(user.leaf, user, rounds);
  for (let branch = user.leaf; branch.above !== null; branch = branch.above!)
    chargeUnder(branch.above!, branch, rounds);
}

function chargeUnder(parent: Branch, child: Tenant, rounds: f64): void {
  // Using what nobody wants costs nothing.
  if (child.chargedIn === chargings || !parent.waits) return;
  child.chargedIn = chargings;
  const ratio = min(child.findRatio(), LARGEST_RATIO);
  const before = max(child.turns, parent.turnLevel - ratio - MOST_ROUNDS);
  child.turns = max(before, min(before + ratio * rounds, parent.turnLevel + ratio * MOST_ROUNDS));
  child.markStale();
}

/** Call before a user comes to wait. Those who did not wait until now have saved no turns. */
export function catchUp(user: User): void {
  if (user.leaf.isFair) catchUpUnder(user.leaf, user);
  for (let branch = user.leaf; branch.above !== null; branch = branch.above!) catchUpUnder(branch.above!, branch);
}

function catchUpUnder(parent: Branch, child: Tenant): void {
  if (child.waits || child.turns >= parent.turnLevel) return;
  child.turns = max(child.turns, parent.turnLevel - child.findRatio());
  child.markStale();
}

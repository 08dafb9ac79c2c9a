// The usage by which siblings take turns. It is kept above their level, which is where those that are served stand.
import { Partition } from "../state/partition";
import { HOUR_MS, Party } from "../state/party";
import { User } from "../state/users";

/** How far below the level waiting can take a sibling. */
const MOST_CREDIT: f64 = 6 * HOUR_MS;
/** Usage stops growing at this long of what it holds, or of its guarantee if that is more. */
const MOST_DEBT: f64 = 24 * HOUR_MS;
/** Distances from the level halve in a week. */
const DECAY: f64 = Math.LN2 / (168 * HOUR_MS);
/** Less than this is forgotten, and with it a user who has nothing else. */
const LEAST_USAGE: f64 = 1000;

/** Counts that many milliseconds of what is held now. The partition must be settled. */
export function addUsage(partition: Partition, ms: f64): void {
  for (let i = 0; i < partition.branches.length; i++) {
    const branch = partition.branches[i];
    if (branch.isFair) step(branch.users.values(), branch.served, ms);
    else step(branch.below, branch.served, ms);
    branch.served = 0;
  }
}

function step<T extends Party>(siblings: Array<T>, rise: f64, ms: f64): void {
  let waiting = 0;
  for (let i = 0; i < siblings.length; i++) waiting += i32(siblings[i].waits);
  for (let i = 0; i < siblings.length; i++) {
    const sibling = siblings[i];
    let usage = max(sibling.usage - rise, sibling.waits ? -MOST_CREDIT : 0);
    // Using what nobody wants costs nothing.
    if (waiting > i32(sibling.waits)) {
      const ratio = sibling.findRatio();
      usage = max(usage, min(usage + ratio * ms, MOST_DEBT * max(1, ratio)));
    }
    usage /= 1 + ms * DECAY;
    sibling.setUsage(abs(usage) < LEAST_USAGE ? 0 : usage);
  }
}

/** The level follows those that are served in their turn, and not those that take what an earlier one cannot use. */
export function noteTurn(user: User): void {
  let branch = user.leaf;
  if (branch.isFair) branch.served = max(branch.served, user.usage);
  for (let above = branch.above; above !== null; above = branch.above) {
    above.served = max(above.served, branch.usage);
    branch = above;
  }
}

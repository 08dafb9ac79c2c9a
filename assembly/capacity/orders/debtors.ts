// Idle tenants are kept while they owe turns, or they could shed those by going idle for an instant.
import { List } from "../../collections/list";
import { dropSettledLeaves } from "../ledger/made-leaves";
import { queues } from "../state/queue";
import { User } from "../state/users";

/** How many users are kept in any case, which is as many as the leaves of a template. */
const MOST_KEPT = 4096;

/** In the order in which they came to owe. Each has one reference from here. */
const debtors = new List<User>();
let sweepAt = 2 * MOST_KEPT;

export function keepDebtor(user: User): void {
  if (user.isDebtor) return;
  user.isDebtor = true;
  user.leaf.users.retain(user);
  debtors.push(user);
}

/** Tenants can come too fast to leave this to the next minute. */
export function sweepDebtorsIfDue(): void {
  if (debtors.length + queues.made < sweepAt) return;
  releaseSettledUsers();
  dropSettledLeaves();
  sweepAt = 2 * (debtors.length + queues.made + MOST_KEPT);
}

/** And too many others, oldest first. */
export function releaseSettledUsers(): void {
  const all = debtors.toArray();
  debtors.truncate(0);
  for (let i = 0; i < all.length; i++) {
    const user = all[i];
    user.isDebtor = user.turns > user.leaf.turnLevel && all.length - i <= MOST_KEPT;
    if (user.isDebtor) debtors.push(user);
    else user.leaf.users.leave(user);
  }
}

// Idle tenants are kept while they owe turns, or they could shed those by going idle for an instant.
import { List } from "../../collections/list";
import { User } from "../state/users";

/** How many users are kept in any case, which is as many as the leaves of a template. */
export const MOST_KEPT = 4096;

/** In the order in which they came to owe. Each has one reference from here. */
const debtors = new List<User>();

export function keepDebtor(user: User): void {
  if (user.isDebtor) return;
  user.isDebtor = true;
  user.leaf.users.retain(user);
  debtors.push(user);
}

export function countDebtors(): i32 {
  return debtors.length;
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

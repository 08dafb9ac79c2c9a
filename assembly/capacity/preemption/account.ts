import { Quantities } from "../../resources/quantities";
import { isNothing } from "../calculator";
import { Partition } from "../partition";
import { Branch } from "../queues/branch";
import { limitOf } from "../queues/user-limit";
import { User } from "../queues/users";
import { settings } from "../settings";
import { Ask } from "../work/ask";
import { Stream, addTimes } from "../work/stream";

/** A queue during one round. */
export class Account {
  /** What its users wait for and may have. */
  readonly pending: Quantities = new Quantities();
  /** What is still to be taken from a leaf. */
  readonly target: Quantities = new Quantities();
  /** What it will hold once the victims have gone and the asks that they make way for have come. */
  readonly projected: Quantities = new Quantities();
  /** The masters that a leaf will still run. */
  readonly masters: Quantities = new Quantities();
  readonly below: Array<Account> = new Array<Account>(0);

  constructor(
    readonly branch: Branch,
    readonly above: Account | null,
  ) {
    this.projected.copy(branch.held);
    if (above !== null) above.below.push(this);
  }

  /** Whether a container of that size will still be beyond its guarantee, and so have no claim to come back. */
  staysOverIn(size: Quantities): bool {
    return isBeyondGuarantee(this.branch, this.projected, size, 0);
  }

  project(size: Quantities, sign: f64): void {
    for (let account: Account | null = this; account !== null; account = account.above)
      addTimes(account.projected, size, sign);
  }
}

/** Whether `used` passes the guarantee in a name that the size has, or the guarantee names nothing of the size. */
export function isBeyondGuarantee(branch: Branch, used: Quantities, size: Quantities, tolerance: f64): bool {
  if (!branch.hasGuarantee) return true;
  let isNamed = false;
  for (let i = 0; i < size.length; i++) {
    const bound = branch.scale.get(size.nameAt(i));
    if (size.amountAt(i) === 0 || bound === Infinity) continue;
    if (passes(used.get(size.nameAt(i)), bound, tolerance)) return true;
    isNamed = true;
  }
  return !isNamed && !isNothing(size);
}

function passes(amount: f64, bound: f64, tolerance: f64): bool {
  return amount / bound > 1 + tolerance + 1e-12;
}

/** Whether a round may take from the leaf. */
export function isExposed(leaf: Branch): bool {
  const held = leaf.held;
  for (let i = 0; i < held.length && leaf.queue.rules.isPreemptable; i++) {
    if (held.amountAt(i) === 0 || !settings.counts(held.nameAt(i))) continue;
    const bound = leaf.hasGuarantee ? leaf.scale.get(held.nameAt(i)) : Infinity;
    if (bound === Infinity || passes(held.amountAt(i), bound, settings.preemption.tolerance)) return true;
  }
  return false;
}

/** By the queues' indices. */
export function openAccounts(partition: Partition): Array<Account> {
  const accounts = new Array<Account>(0);
  for (let i = 0; i < partition.branches.length; i++) {
    const branch = partition.branches[i];
    const account = new Account(branch, i === 0 ? null : accounts[branch.above!.queue.index]);
    accounts.push(account);
    if (!branch.queue.isLeaf || !branch.isAccessible) continue;
    findPending(branch, account.pending);
    for (let above = account.above; above !== null; above = above!.above) above.pending.add(account.pending);
  }
  return accounts;
}

function findPending(leaf: Branch, pending: Quantities): void {
  const byUser = new Map<User, Quantities>();
  for (let node = leaf.children.first; node !== null; node = node!.next) {
    const stream = changetype<Stream>(node);
    let count: f64 = 0;
    for (let ask = stream.children.first; ask !== null; ask = ask!.next) {
      count += max(0, changetype<Ask>(ask).count - changetype<Ask>(ask).reservationCount);
    }
    if (!byUser.has(stream.user)) byUser.set(stream.user, new Quantities());
    addTimes(byUser.get(stream.user), stream.shape.size, count);
  }
  const users = byUser.keys();
  for (let i = 0; i < users.length; i++) {
    const wanted = byUser.get(users[i]);
    const limit = limitOf(users[i]);
    for (let j = 0; j < wanted.length; j++) {
      const name = wanted.nameAt(j);
      pending.adjust(name, min(wanted.amountAt(j), max(0, limit.get(name) - users[i].get(name))));
    }
  }
}

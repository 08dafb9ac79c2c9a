import { Quantities } from "../../resources/quantities";
import { addTimes } from "../config/arithmetic";
import { settings } from "../config/settings";
import { Ask } from "../state/ask";
import { AskGroup } from "../state/ask-group";
import { Branch } from "../state/branch";
import { Partition } from "../state/partition";
import { policy } from "../state/policy";
import { queues } from "../state/queue";
import { User } from "../state/users";

/** A queue during one round. */
export class Account {
  /** What its users wait for and may have. */
  readonly pending: Quantities = new Quantities();
  /** What is still to be taken from a leaf. */
  readonly target: Quantities = new Quantities();
  /** What it will hold once the victims have gone. */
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
    return this.branch.isBeyond(this.projected, size, 0);
  }

  subtract(size: Quantities): void {
    for (let account: Account | null = this; account !== null; account = account.above)
      account.projected.subtract(size);
  }
}

/** Whether a round may take from the leaf. */
export function isExposed(leaf: Branch): bool {
  return leaf.queue.rules.isPreemptable && leaf.isExposed(leaf.held, settings.preemption.tolerance);
}

/** By the queues' ranks. */
export function openAccounts(partition: Partition): Array<Account> {
  const accounts = new Array<Account>(0);
  const shown = queues.listShown();
  for (let i = 0; i < shown.length; i++) {
    const branch = partition.branchOf(shown[i]);
    const account = new Account(branch, i === 0 ? null : accounts[branch.above!.queue.rank]);
    accounts.push(account);
    if (!branch.queue.isLeaf || !branch.isAccessible) continue;
    findPending(branch, account.pending);
    for (let above = account.above; above !== null; above = above!.above) above.pending.add(account.pending);
  }
  return accounts;
}

function findPending(leaf: Branch, pending: Quantities): void {
  const byUser = new Map<User, Quantities>();
  for (let node = leaf.firstChild; node !== null; node = node!.next) {
    const group = changetype<AskGroup>(node);
    let count: f64 = 0;
    for (let ask = group.firstChild; ask !== null; ask = ask!.next) {
      count += max(0, changetype<Ask>(ask).count - changetype<Ask>(ask).reservationCount);
    }
    if (!byUser.has(group.user)) byUser.set(group.user, new Quantities());
    addTimes(byUser.get(group.user), group.largest.shape.size, count);
  }
  const users = byUser.keys();
  for (let i = 0; i < users.length; i++) {
    const wanted = byUser.get(users[i]);
    const limit = policy.calculator.limitOf(users[i]);
    for (let j = 0; j < wanted.length; j++) {
      const name = wanted.nameAt(j);
      pending.adjust(name, min(wanted.amountAt(j), max(0, limit.get(name) - users[i].held.get(name))));
    }
  }
}

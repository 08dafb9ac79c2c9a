import type { RoleNode } from "../../index.js";
import { UNIT } from "../../engine/resources/amount.js";
import type { Bundle, Quantities } from "../../engine/resources/bundle.js";

interface Account {
  parent: Account | undefined;
  /** The guarantees less what is consumed. */
  unmet: Map<string, number>;
  /** What the sub-roles need for their own guarantees. */
  needBelow: Map<string, number>;
}

function needOf({ unmet, needBelow }: Account, name: string): number {
  return Math.max(unmet.get(name) ?? 0, needBelow.get(name) ?? 0);
}

function adjust(amounts: Map<string, number>, name: string, change: number): void {
  amounts.set(name, (amounts.get(name) ?? 0) + change);
}

/** Which roles are still owed a guarantee, as docs/offers.md defines it. It only orders turns: offers enforce quota. */
export class UnmetGuarantees {
  readonly #accounts = new Map<string, Account>();

  /** Nothing in the tree may be held yet. */
  constructor(tree: RoleNode) {
    this.#open(tree, undefined);
  }

  #open(node: RoleNode, parent: Account | undefined): Account {
    const account: Account = { parent, unmet: new Map(), needBelow: new Map() };
    const reserved = new Map(Object.entries(node.reservation_quantities));
    for (const [name, amount] of Object.entries(node.guarantees)) {
      account.unmet.set(name, Math.round((amount - (reserved.get(name) ?? 0)) * UNIT));
    }
    for (const child of node.children) {
      const below = this.#open(child, account);
      for (const name of new Set([...below.unmet.keys(), ...below.needBelow.keys()])) {
        adjust(account.needBelow, name, needOf(below, name));
      }
    }
    this.#accounts.set(node.role, account);
    return account;
  }

  /** Whether the role is owed any of the resources that a task wants. */
  isOwed(role: string, wanted: Quantities): boolean {
    for (let account = this.#accounts.get(role); account; account = account.parent) {
      for (const [name, unmet] of account.unmet) {
        if (wanted.has(name) && unmet > (account.needBelow.get(name) ?? 0)) return true;
      }
    }
    return false;
  }

  consume(role: string, task: Bundle): void {
    for (const { kind, amount, copies } of task) {
      // A reservation was consumed from the start.
      if (kind.role !== undefined || kind.revocable || kind.type !== "SCALAR") continue;
      let change = 0;
      for (let account = this.#accounts.get(role); account; account = account.parent) {
        const before = needOf(account, kind.name);
        if (account.unmet.has(kind.name)) adjust(account.unmet, kind.name, -amount * copies);
        if (change !== 0) adjust(account.needBelow, kind.name, change);
        change = needOf(account, kind.name) - before;
      }
    }
  }
}

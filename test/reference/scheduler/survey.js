// A partition's queues with their sizes and their use, worked out from nothing for each decision.
import { byName, compareLists, get, namesIn, roundDown, sortedBy, sum } from "./amounts.js";
import { guaranteedParts, isLeaf, leavesOf, maximumPart, mayUse, pathOf } from "./queues.js";

const total = (parts, measure) => parts.reduce((all, part) => all + (part[measure] ?? 0), 0);

export const usedIn = (application, label) => application.used.get(label) ?? {};

export function reservedIn(application, label) {
  const all = application.asks.flatMap((ask) => ask.reservations);
  return sum(all.filter(({ agent }) => agent.partition === label).map(({ size }) => size));
}

export class Survey {
  constructor(state, label) {
    this.state = state;
    this.settings = state.settings;
    this.label = label;
    this.agents = [...state.agents.values()].filter((agent) => agent.partition === label);
    this.total = sum(this.agents.map((agent) => agent.total));
    this.names = [...new Set(["mem", ...namesIn(this.total)])];
    this.root = { queue: state.root, parent: null, guarantee: this.total, maximum: this.total, fraction: 1 };
    this.#fill(this.root);
  }

  branchOf = (queue) => leavesOf(this.root).find((branch) => branch.queue === queue);

  /** Parts of the partition, the largest first. */
  sharesOf(amounts) {
    const shares = this.settings.countedIn(this.total).map((name) => get(amounts, name) / this.total[name]);
    return shares.sort((a, b) => b - a);
  }

  shareOf = (amounts) => this.sharesOf(amounts)[0] ?? 0;
  compare = (a, b) => compareLists(this.sharesOf(a), this.sharesOf(b));
  larger = (a, b) => (this.compare(a, b) >= 0 ? a : b);
  smaller = (a, b) => (this.compare(a, b) <= 0 ? a : b);

  /** Unlike `staysWithin` alone, a name that the limit lacks has no room. */
  fits = (used, wanted, limit) =>
    this.settings.staysWithin(used, wanted, { ...byName(Object.keys(wanted), () => 0), ...limit });

  hasGuarantee = (branch) => this.settings.countedIn(branch.guarantee).length > 0;

  /** A maximum binds in the names where it is less than the parent's. In the others, the parent's or the agents do. */
  hasRoom({ parent, maximum }, used, wanted) {
    const names = parent ? this.names.filter((name) => maximum[name] < get(parent.maximum, name)) : [];
    return this.settings.staysWithin(
      used,
      wanted,
      byName(names, (name) => maximum[name]),
    );
  }

  pathHasRoom = (from, wanted) => pathOf(from).every((branch) => this.hasRoom(branch, branch.used, wanted));

  /** A sub-queue's limit: what its siblings and `blocked` leave of its parent's, up to its maximum. */
  limitOf(branch, above, blocked = {}) {
    return byName(this.names, (name) => {
      const left = get(above, name) - get(blocked, name) - get(branch.parent.used, name) + get(branch.used, name);
      return Math.min(roundDown(Math.max(0, left), this.settings.stepOf(name)), branch.maximum[name]);
    });
  }

  reachOf = (branch) => (branch.parent ? this.limitOf(branch, this.reachOf(branch.parent)) : this.total);

  childrenInOrder(parent) {
    const order = parent.parent ? parent.queue.queueOrder : this.settings.queueOrder;
    return sortedBy(parent.children, (branch) => {
      const ratio = Math.fround(this.#usedRatio(branch));
      return [
        Number(!mayUse(branch.queue, this.label)),
        Number(!this.hasGuarantee(branch)),
        ...(order === "priority" ? [Number(ratio >= 1), -branch.queue.priority] : []),
        ratio,
        ...this.sharesOf(branch.guarantee).map((share) => -share),
      ];
    });
  }

  /** The leaves in the order of service, without those at or below a queue that `admits` refuses. */
  *leavesInOrder(admits, branch = this.root) {
    if (isLeaf(branch)) return yield branch;
    for (const child of this.childrenInOrder(branch)) if (admits(child)) yield* this.leavesInOrder(admits, child);
  }

  #usedRatio(branch) {
    const { used, guarantee } = branch;
    const { isExact, minimum, countedIn } = this.settings;
    if (!this.hasGuarantee(branch)) return this.shareOf(used);
    if (isExact) return Math.max(...countedIn(guarantee).map((name) => get(used, name) / guarantee[name]));
    return this.shareOf(used) / this.shareOf(this.larger(guarantee, minimum));
  }

  #fill(branch) {
    const { children, applications } = branch.queue;
    branch.children = children.map((queue) => ({ queue, parent: branch, guarantee: {}, maximum: {} }));
    if (!isLeaf(branch)) for (const name of this.names) this.#divide(branch, name);
    for (const child of branch.children) this.#fill(child);
    branch.used = sum([
      ...branch.children.map((child) => child.used),
      ...applications.map((application) => usedIn(application, this.label)),
    ]);
  }

  /** Amounts come first, percentages are of the remainder, and weights split what is left. */
  #divide(parent, name) {
    const { asRatio, grain } = this.settings;
    const parts = guaranteedParts(parent.queue, this.label, name);
    const [whole, above] = [get(parent.guarantee, name), get(parent.maximum, name)];
    const [amounts, weights] = [total(parts, "amount"), total(parts, "weight")];
    const rest = Math.max(0, 1 - total(parts, "percent") / 100);
    for (const [index, branch] of parent.children.entries()) {
      const { amount = 0, percent = 0, weight = 0 } = parts[index];
      const ratio = weight > 0 ? rest * asRatio(weight / weights) : asRatio(percent / 100);
      const fixed = amounts > whole ? (amount * whole) / amounts : amount;
      branch.guarantee[name] = roundDown(fixed + Math.max(0, whole - amounts) * ratio, grain);
      const most = maximumPart(branch.queue, this.label, name);
      branch.maximum[name] = roundDown(Math.min(above, most.amount ?? above * asRatio(most.percent / 100)), grain);
      if (name !== "mem") continue;
      // Its part of the partition, which is known before any agent has joined unless amounts are involved.
      if (amounts === 0) branch.fraction = asRatio(parent.fraction * ratio);
      else branch.fraction = whole === 0 ? parent.fraction : (parent.fraction * branch.guarantee.mem) / whole;
    }
  }
}

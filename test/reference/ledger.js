import { Bundle } from "./bundle.js";
import { copyKey, isPlain, isReserved, isScalar, reservedTo } from "./entries.js";
import { amountOf, NONE, plus, sum } from "./quantities.js";
import { lineage, ROOT } from "./roles.js";

/** Scalar quantities by owner. An owner counts a shared volume once, however many copies it is given. */
class Tally {
  #quantities = new Map();
  #sharedVolumes = new Set();

  get = (owner) => this.#quantities.get(owner) ?? NONE;

  owners = () => [...this.#quantities.keys()];

  add(owner, agentId, resources) {
    for (const entry of resources.entries.filter(isScalar)) {
      if (entry.shared) {
        const key = JSON.stringify([owner, agentId, copyKey(entry)]);
        if (this.#sharedVolumes.has(key)) continue;
        this.#sharedVolumes.add(key);
      }
      if (!this.#quantities.has(owner)) this.#quantities.set(owner, new Map());
      const quantities = this.#quantities.get(owner);
      quantities.set(entry.name, amountOf(quantities, entry.name) + entry.value);
    }
  }

  addToSubtrees(role, agentId, resources) {
    for (const owner of [...lineage(role), ROOT]) this.add(owner, agentId, resources);
  }
}

// A role holds no white space, so this cannot be ambiguous.
const memberKey = (frameworkId, role) => `${role} ${frameworkId}`;

/** The sums that the rules speak of, added up afresh from the agents, tasks and offers. */
export class Ledger {
  reservedToSubtree = new Tally();
  heldBySubtree = new Tally();
  reservedHeldBySubtree = new Tally();
  plainHeldBySubtree = new Tally();
  heldByRoleItself = new Tally();
  #heldByMember = new Tally();

  constructor(state) {
    const agents = [...state.agents.values()];
    this.clusterTotal = sum(agents.map((agent) => agent.total.filter(isScalar).quantities()));
    for (const agent of agents) {
      for (const entry of agent.total.entries.filter(isScalar).filter(isReserved)) {
        this.reservedToSubtree.addToSubtrees(reservedTo(entry), agent.id, Bundle.of([entry]));
      }
    }
    for (const holding of state.holdings()) this.hold(holding);
  }

  hold({ frameworkId, role, agentId, resources }) {
    this.heldBySubtree.addToSubtrees(role, agentId, resources);
    this.reservedHeldBySubtree.addToSubtrees(role, agentId, resources.filter(isReserved));
    this.plainHeldBySubtree.addToSubtrees(role, agentId, resources.filter(isPlain));
    this.heldByRoleItself.add(role, agentId, resources);
    this.#heldByMember.add(memberKey(frameworkId, role), agentId, resources);
  }

  heldByFramework(frameworkId, role) {
    return this.#heldByMember.get(memberKey(frameworkId, role));
  }

  consumed(role) {
    return plus(this.reservedToSubtree.get(role), this.plainHeldBySubtree.get(role));
  }
}

import { lineage, parentOf, ROOT } from "./roles.js";

const newNode = (role) => ({ role, grants: 0, ownGrants: 0, children: new Set(), frameworkGrants: new Map() });

/** The roles and frameworks that take part, and the grants that each has had since it began to. */
export class Membership {
  nodes = new Map([[ROOT, newNode(ROOT)]]);

  join(frameworkId, role) {
    const node = this.#enter(role);
    if (node.frameworkGrants.has(frameworkId)) return;
    if (node.frameworkGrants.size === 0) node.ownGrants = 0;
    node.frameworkGrants.set(frameworkId, 0);
  }

  leave(frameworkId, role) {
    this.nodes.get(role)?.frameworkGrants.delete(frameworkId);
    for (const name of lineage(role)) {
      const node = this.nodes.get(name);
      if (!node || node.frameworkGrants.size > 0 || node.children.size > 0) return;
      this.nodes.delete(name);
      this.nodes.get(parentOf(name)).children.delete(node);
    }
  }

  countGrant(frameworkId, role) {
    const node = this.nodes.get(role);
    node.frameworkGrants.set(frameworkId, node.frameworkGrants.get(frameworkId) + 1);
    node.ownGrants++;
    for (const name of lineage(role)) this.nodes.get(name).grants++;
  }

  #enter(role) {
    if (!this.nodes.has(role)) {
      const parent = this.#enter(parentOf(role));
      if (parent.children.size === 0) parent.ownGrants = parent.grants;
      this.nodes.set(role, newNode(role));
      parent.children.add(this.nodes.get(role));
    }
    return this.nodes.get(role);
  }
}

import { amountOf } from "./quantities.js";
import { byCodeUnit, ROOT } from "./roles.js";

// Not always the same float as thousandths / 1000, and shares are compared with no tolerance.
const inUnits = (thousandths) => Math.floor(thousandths / 1000) + (thousandths % 1000) / 1000;

function dominantShare(state, ledger, held) {
  let share = 0;
  for (const [name, amount] of held) {
    const total = amountOf(ledger.clusterTotal, name);
    if (total === 0 || state.options.fairnessExcludes.includes(name)) continue;
    share = Math.max(share, inUnits(amount) / inUnits(total));
  }
  return share;
}

const byTurn = (a, b) => a.share - b.share || a.grants - b.grants || byCodeUnit(a.name, b.name);

/** The roles at or below `role` that have frameworks, in the order that they are served. */
export function roleOrder(state, ledger, role = ROOT) {
  const node = state.membership.nodes.get(role);
  const hasFrameworks = node.frameworkGrants.size > 0;
  if (node.children.size === 0) return hasFrameworks ? [role] : [];

  const rivals = [...node.children].map((child) => ({
    name: child.role,
    share: dominantShare(state, ledger, ledger.heldBySubtree.get(child.role)) / state.weightOf(child.role),
    grants: child.grants,
  }));
  if (hasFrameworks) {
    // The own entry is first among equals because its name is a prefix of every sub-role's.
    const share = dominantShare(state, ledger, ledger.heldByRoleItself.get(role));
    rivals.push({ name: role, share, grants: node.ownGrants });
  }
  return rivals.sort(byTurn).flatMap(({ name }) => (name === role ? [role] : roleOrder(state, ledger, name)));
}

/** The frameworks that want offers under a role, in the order that they are served. */
export function frameworkOrder(state, ledger, role) {
  return [...state.membership.nodes.get(role).frameworkGrants]
    .map(([name, grants]) => ({ name, grants, framework: state.frameworks.get(name) }))
    .filter(({ framework }) => framework.active && framework.roles.has(role) && !framework.suppressed.has(role))
    .map((rival) => ({ ...rival, share: dominantShare(state, ledger, ledger.heldByFramework(rival.name, role)) }))
    .sort(byTurn)
    .map(({ framework }) => framework);
}

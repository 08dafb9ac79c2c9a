import { Ledger } from "./ledger.js";
import { toObject } from "./quantities.js";
import { NO_QUOTA } from "./quota.js";
import { childrenAmong, ROOT } from "./roles.js";

export function dumpRoleTree(state) {
  const { membership, quotas, weights } = state;
  const ledger = new Ledger(state);
  const childrenOf = childrenAmong([
    ...membership.nodes.keys(),
    ...ledger.reservedToSubtree.owners(),
    ...quotas.keys(),
    ...weights.keys(),
  ]);
  const dump = (role) => ({
    basename: role.split("/").at(-1),
    role,
    weight: state.weightOf(role),
    guarantees: toObject((quotas.get(role) ?? NO_QUOTA).guarantees),
    limits: toObject((quotas.get(role) ?? NO_QUOTA).limits),
    reservation_quantities: toObject(ledger.reservedToSubtree.get(role)),
    offered_or_allocated_reserved_quantities: toObject(ledger.reservedHeldBySubtree.get(role)),
    offered_or_allocated_unreserved_nonrevocable_quantities: toObject(ledger.plainHeldBySubtree.get(role)),
    frameworks: [...(membership.nodes.get(role)?.frameworkGrants.keys() ?? [])].sort(),
    children: childrenOf(role).map(dump),
  });
  return dump(ROOT);
}

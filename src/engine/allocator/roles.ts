import { checkPositive, compareText } from "../checks.js";
import { FairlotError } from "../errors.js";
import { objectOf } from "../fields.js";
import type { Outcome } from "../kernel/channel.js";
import { Op } from "../kernel/protocol.js";
import type { Results } from "../kernel/results.js";
import type { Quantities } from "../resources/bundle.js";
import { quantitiesToObject } from "../resources/parse.js";
import { quantitiesFrom } from "../resources/resources.js";
import { checkRole, splitRole } from "../resources/role.js";
import { readFrameworks } from "./frameworks.js";
import type { AllocatorLink } from "./link.js";
import { expectOk } from "../common/status.js";
import type { RoleNode } from "./types.js";

export interface RoleRow {
  role: string;
  weight: number;
  grants: number;
  ownGrants: number;
  /** Before the weight. */
  share: number;
  guarantees: Quantities;
  limits: Quantities;
  reserved: Quantities;
  heldReserved: Quantities;
  heldPlain: Quantities;
}

const QUANTITIES = { check: quantitiesFrom, default: new Map() };
const checkQuota = objectOf({ guarantees: QUANTITIES, limits: QUANTITIES });

export function setQuota(link: AllocatorLink, name: unknown, quota: unknown): Outcome<void> {
  const role = checkRole(name);
  if (role === "*") throw new FairlotError("INVALID_ROLE", "the role * cannot have a quota; use a named role");
  const { guarantees: least, limits: most } = checkQuota("a quota", quota);
  const writer = link.begin(Op.SetQuota).push(link.symbols.role(role).id);
  link.writeQuantities(least);
  link.writeQuantities(most);
  writer.end();
  return link.channel.call(readQuotaSet, link);
}

function readQuotaSet(results: Results, link: AllocatorLink): void {
  expectOk(link, results, {});
}

export function setWeight(link: AllocatorLink, name: unknown, value: unknown): Outcome<void> {
  const role = checkRole(name);
  const weight = checkPositive("a weight", value);
  link.begin(Op.SetWeight).push(link.symbols.role(role).id).push(weight).end();
  return link.channel.post();
}

/** The result of ListRoles, in the order of names. */
export function readRoles(link: AllocatorLink, results: Results): RoleRow[] {
  const rows = results.list(() => ({
    role: link.readRole(results),
    weight: results.next(),
    grants: results.next(),
    ownGrants: results.next(),
    share: results.next(),
    guarantees: link.readQuantities(results),
    limits: link.readQuantities(results),
    reserved: link.readQuantities(results),
    heldReserved: link.readQuantities(results),
    heldPlain: link.readQuantities(results),
  }));
  return rows.sort((a, b) => compareText(a.role, b.role));
}

/** Nodes by role, each made with its ancestors on first use. */
class TreeBuilder {
  readonly #nodes = new Map<string, RoleNode>();

  nodeOf(role: string): RoleNode {
    return this.#nodes.get(role) ?? this.#add(role);
  }

  finish(): RoleNode {
    for (const { children } of this.#nodes.values()) children.sort((a, b) => compareText(a.basename, b.basename));
    return this.nodeOf("");
  }

  #add(role: string): RoleNode {
    const { parent, basename } = splitRole(role);
    const node: RoleNode = {
      basename,
      role,
      weight: 1,
      guarantees: {},
      limits: {},
      reservation_quantities: {},
      offered_or_allocated_reserved_quantities: {},
      offered_or_allocated_unreserved_nonrevocable_quantities: {},
      frameworks: [],
      children: [],
    };
    if (role !== "") this.nodeOf(parent).children.push(node);
    this.#nodes.set(role, node);
    return node;
  }
}

export function roleTree(link: AllocatorLink): Outcome<RoleNode> {
  link.begin(Op.ListRoles).end();
  link.begin(Op.ListFrameworks).end();
  return link.channel.call((results) => {
    const tree = new TreeBuilder();
    for (const row of readRoles(link, results)) {
      const node = tree.nodeOf(row.role);
      node.weight = row.weight;
      node.guarantees = quantitiesToObject(row.guarantees);
      node.limits = quantitiesToObject(row.limits);
      node.reservation_quantities = quantitiesToObject(row.reserved);
      node.offered_or_allocated_reserved_quantities = quantitiesToObject(row.heldReserved);
      node.offered_or_allocated_unreserved_nonrevocable_quantities = quantitiesToObject(row.heldPlain);
    }
    for (const { id, roles } of readFrameworks(link, results)) {
      for (const { role } of roles) tree.nodeOf(role).frameworks.push(id);
    }
    return tree.finish();
  });
}

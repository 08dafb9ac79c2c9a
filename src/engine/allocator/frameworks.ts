import { checkId, checkList, firstRepeated, show } from "../checks.js";
import { checkConstraints } from "../common/constraints.js";
import { asRead } from "../common/link.js";
import type { Losses } from "../common/types.js";
import { FairlotError } from "../errors.js";
import { type Check, checkValues, objectOf, selfNamed } from "../fields.js";
import * as wire from "../generated/allocator.js";
import type { Outcome } from "../kernel/channel.js";
import { checkRole } from "../resources/role.js";
import { checkCapabilities } from "./capabilities.js";
import type { AllocatorLink } from "./link.js";
import { checkMinAllocatable } from "./settings.js";

export function checkFrameworkId(id: unknown): string {
  return checkId("a framework's id", id);
}

function checkRoles(what: string, value: unknown): string[] {
  const roles = checkList(what, value, checkRole);
  const repeated = firstRepeated(roles);
  if (repeated === undefined) return roles;
  const path = [roles.lastIndexOf(repeated)];
  throw new FairlotError("INVALID_ROLE", `${what} has ${repeated} twice; list it once`, { path });
}

function byRole<T>(check: (value: unknown) => T): Check<Map<string, T>> {
  return (what, value) =>
    new Map(Object.entries(checkValues(`a framework's ${what}`, value, (_, item) => check(item))));
}

const checkFramework = objectOf({
  id: { check: selfNamed(checkFrameworkId), required: true },
  roles: { check: checkRoles, required: true },
  capabilities: { check: checkCapabilities, default: 0 },
  suppressedRoles: checkRoles,
  minAllocatable: byRole(checkMinAllocatable),
  constraints: byRole(checkConstraints),
});

function checkDescription(spec: unknown): wire.GivenAddFrameworkCommand {
  const fields = checkFramework("a framework", spec);
  const { id, capabilities } = fields;
  const roles = fields.roles.map(plainTerms);
  if (fields.suppressedRoles ?? fields.minAllocatable ?? fields.constraints) addTerms(roles, fields);
  return { frameworkId: id, key: id, roles, capabilities };
}

function plainTerms(role: string): wire.GivenRoleTerms {
  return { role, suppressed: false };
}

function addTerms(roles: wire.GivenRoleTerms[], fields: ReturnType<typeof checkFramework>): void {
  const termsByRole = new Map(roles.map((each) => [each.role, each]));
  const termsOf = (role: string, field: string, key: string | number = role): wire.GivenRoleTerms => {
    const terms = termsByRole.get(role);
    if (terms) return terms;
    const message = `${field} names ${show(role)}, which is not among the roles of ${show(fields.id)}`;
    throw new FairlotError("INVALID_ROLE", message, { path: [field, key] });
  };
  fields.suppressedRoles?.forEach((role, index) => (termsOf(role, "suppressedRoles", index).suppressed = true));
  fields.minAllocatable?.forEach((least, role) => (termsOf(role, "minAllocatable").minAllocatable = least));
  fields.constraints?.forEach((selector, role) => (termsOf(role, "constraints").constraints = selector));
}

export function addFramework(link: AllocatorLink, spec: unknown): Outcome<void> {
  return wire.addFramework(link, checkDescription(spec));
}

export function updateFramework(link: AllocatorLink, spec: unknown): Outcome<Losses> {
  return wire.updateFramework(link, checkDescription(spec), asRead);
}

export function removeFramework(link: AllocatorLink, id: unknown): Outcome<Losses> {
  return wire.removeFramework(link, { frameworkId: checkFrameworkId(id) }, asRead);
}

export function deactivateFramework(link: AllocatorLink, id: unknown): Outcome<Losses> {
  return wire.deactivateFramework(link, { frameworkId: checkFrameworkId(id) }, asRead);
}

export function activateFramework(link: AllocatorLink, id: unknown): Outcome<void> {
  return wire.activateFramework(link, { frameworkId: checkFrameworkId(id) });
}

function setSuppressed(link: AllocatorLink, id: unknown, list: unknown, suppressed: boolean): Outcome<void> {
  const roles = list === undefined ? undefined : checkRoles("roles", list);
  return wire.setSuppressed(link, { frameworkId: checkFrameworkId(id), roles, suppressed });
}

export function suppress(link: AllocatorLink, id: unknown, roles: unknown): Outcome<void> {
  return setSuppressed(link, id, roles, true);
}

export function revive(link: AllocatorLink, id: unknown, roles: unknown): Outcome<void> {
  return setSuppressed(link, id, roles, false);
}

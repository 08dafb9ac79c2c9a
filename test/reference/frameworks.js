import { Bundle } from "./bundle.js";
import { checkId, checkKeys, fail } from "./errors.js";
import { checkRole } from "./roles.js";

const CAPABILITIES = ["GPU_RESOURCES", "REVOCABLE_RESOURCES", "SHARED_RESOURCES", "RESERVATION_REFINEMENT"];

/** A list of distinct roles, all of them among `subscribed` if that is given. */
export function readRoles(roles, subscribed) {
  if (!Array.isArray(roles)) fail("INVALID_ARGUMENT", "roles are a list");
  for (const [index, role] of roles.entries()) {
    checkRole(role);
    if (roles.indexOf(role) !== index) fail("INVALID_ROLE", `${role} is repeated`);
    if (subscribed && !subscribed.has(role)) fail("INVALID_ROLE", `${role} is not subscribed`);
  }
  return new Set(roles);
}

export const readMinAllocatable = (alternatives) => alternatives.map((input) => Bundle.parse(input).quantities());

function readConstraint({ attribute, equals, notEquals, matches, notMatches, exists }) {
  const source = matches ?? notMatches;
  const pattern = source === undefined ? undefined : new RegExp(`^(?:${source})$`, "u");
  return (attributes) => {
    const value = attributes.get(attribute);
    if (exists !== undefined) return exists === (value !== undefined);
    const isHit = value !== undefined && (pattern ? pattern.test(value) : value === (equals ?? notEquals));
    return equals !== undefined || matches !== undefined ? isHit : !isHit;
  };
}

function readConstraints(groups) {
  const tests = groups.map((group) => group.map(readConstraint));
  return (attributes) => tests.length === 0 || tests.some((group) => group.every((holds) => holds(attributes)));
}

/** The part of a framework that `updateFramework` replaces. */
export function readFramework(spec) {
  checkKeys(spec, ["id", "roles", "capabilities", "suppressedRoles", "minAllocatable", "constraints"]);
  const { id, capabilities = [], suppressedRoles = [], minAllocatable = {}, constraints = {} } = spec;
  checkId(id);
  if (!capabilities.every((name) => CAPABILITIES.includes(name))) fail("INVALID_ARGUMENT", "unknown capability");
  const roles = readRoles(spec.roles);
  const byRole = (object, read) =>
    new Map([...readRoles(Object.keys(object), roles)].map((role) => [role, read(object[role])]));
  return {
    id,
    roles,
    capabilities: new Set(capabilities),
    suppressed: readRoles(suppressedRoles, roles),
    minAllocatable: byRole(minAllocatable, readMinAllocatable),
    constraints: byRole(constraints, readConstraints),
  };
}

export const canSee =
  ({ capabilities }) =>
  (entry) =>
    (!entry.revocable || capabilities.has("REVOCABLE_RESOURCES")) &&
    (!entry.shared || capabilities.has("SHARED_RESOURCES")) &&
    (entry.reservations.length < 2 || capabilities.has("RESERVATION_REFINEMENT"));

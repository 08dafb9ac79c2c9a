import { fail } from "./errors.js";

/** The root of every role tree. It is not a role that anyone can name. */
export const ROOT = "";

const isBadName = (name) => ["", ".", "..", "*"].includes(name) || /^-|[\s\p{Cc}]/u.test(name);

export function checkRole(role) {
  if (role === "*") return;
  if (typeof role !== "string" || role.split("/").some(isBadName)) fail("INVALID_ROLE", `${role} is not a role`);
}

export const parentOf = (role) => role.slice(0, Math.max(role.lastIndexOf("/"), 0));

export const isBelow = (role, ancestor) => role.startsWith(`${ancestor}/`);

export const isAtOrBelow = (role, ancestor) => role === ancestor || isBelow(role, ancestor);

/** The role, then its ancestors upwards, without the root. */
export const lineage = (role) => (role === ROOT ? [] : [role, ...lineage(parentOf(role))]);

export const byCodeUnit = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

/** For the smallest tree that has all these roles, a function from a role to its children in name order. */
export function childrenAmong(roles) {
  const children = new Map();
  for (const role of [...new Set(roles.flatMap(lineage))].sort()) {
    const parent = parentOf(role);
    if (!children.has(parent)) children.set(parent, []);
    children.get(parent).push(role);
  }
  return (role) => children.get(role) ?? [];
}

import { checkLength, limitExceeded, mismatch, show } from "../checks.js";
import { FairlotError } from "../errors.js";

/** The kernel walks the role tree by recursion. */
const MAX_ROLE_DEPTH = 256;

/** Nearly all roles look like this, and are sound without a closer look. */
const USUAL_ROLE = /^\w[\w.-]*(?:\/\w[\w.-]*){0,15}$/;

function flawOf(name: string): string | undefined {
  if (name === "") return "an empty name";
  if (name === "." || name === ".." || name === "*") return `the name ${name}`;
  if (name.startsWith("-")) return "a name that starts with -";
  return /[\s\p{Cc}]/u.test(name) ? "white space or a control character" : undefined;
}

export function checkRole(value: unknown): string {
  if (typeof value !== "string") mismatch("a role", "a string", value, { code: "INVALID_ROLE" });
  const role = checkLength("a role", value);
  if (role === "*" || USUAL_ROLE.test(role)) return role;
  const names = role.split("/", MAX_ROLE_DEPTH + 1);
  if (names.length > MAX_ROLE_DEPTH) {
    limitExceeded(`role ${show(role)} is nested more than ${MAX_ROLE_DEPTH} deep`, { limit: MAX_ROLE_DEPTH });
  }
  for (const name of names) {
    const flaw = flawOf(name);
    if (flaw === undefined) continue;
    throw new FairlotError("INVALID_ROLE", `role ${show(role)} has ${flaw}; write names joined by /, like eng/ml`);
  }
  return role;
}

export function isSubRole(role: string, ancestor: string): boolean {
  return role.startsWith(`${ancestor}/`);
}

/** The root is "", and is the parent of the top-level roles. */
export function splitRole(role: string): { parent: string; basename: string } {
  const slash = role.lastIndexOf("/");
  return { parent: role.slice(0, Math.max(slash, 0)), basename: role.slice(slash + 1) };
}

import { compareText } from "../checks.js";

export function byId(a: { id: string }, b: { id: string }): number {
  return compareText(a.id, b.id);
}

export function byRole(a: { role: string }, b: { role: string }): number {
  return compareText(a.role, b.role);
}

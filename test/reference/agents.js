import { Bundle } from "./bundle.js";
import {
  isDynamicallyReserved,
  isReserved,
  isVolume,
  reservedTo,
  withoutTopReservation,
  withoutVolume,
} from "./entries.js";
import { fail } from "./errors.js";
import { isAtOrBelow } from "./roles.js";

export const isUsableBy = (role) => (entry) => !isReserved(entry) || isAtOrBelow(role, reservedTo(entry));

export const heldIn = (holdings) => Bundle.sum(holdings.map((holding) => holding.resources));

/** What is left of a total. Shared volumes stay, and a name of which too much is held goes altogether. */
export function freeOf(total, held) {
  const overdrawn = held.distinct().subtract(total).quantities();
  return total.subtract(held.filter((entry) => !entry.shared)).filter((entry) => !overdrawn.has(entry.name));
}

export function repeatsPersistenceId(entries) {
  const ids = entries.filter(isVolume).map((entry) => `${reservedTo(entry) ?? "*"} ${entry.persistence.id}`);
  return new Set(ids).size < ids.length;
}

export function checkTotal(total) {
  if (total.entries.some((entry) => entry.shared && !isReserved(entry))) {
    fail("INVALID_RESOURCES", "a shared volume is reserved");
  }
  if (repeatsPersistenceId(total.entries)) fail("INVALID_RESOURCES", "a role has a persistence id twice");
  return total;
}

export function readAttributes(attributes) {
  if (Object.values(attributes).some((value) => typeof value !== "string")) {
    fail("INVALID_ARGUMENT", "attributes are strings");
  }
  return new Map(Object.entries(attributes));
}

function originIn(declared, entry) {
  if (declared.contains(Bundle.of([entry]))) return entry;
  if (isVolume(entry)) return originIn(declared, withoutVolume(entry));
  if (isDynamicallyReserved(entry)) return originIn(declared, withoutTopReservation(entry));
  return fail("INSUFFICIENT_RESOURCES", `the new total cannot hold a reservation or volume of ${entry.name}`);
}

/** A newly declared total, with the dynamic reservations and volumes of the current one applied to it. */
export function redeclare(current, declared) {
  const kept = current.filter((entry) => isVolume(entry) || isDynamicallyReserved(entry));
  // What is listed as it is goes first, so that nothing else is cut from it.
  const listed = kept.filter((entry) => declared.contains(Bundle.of([entry])));
  let rest = declared.subtract(listed);
  for (const entry of kept.subtract(listed).entries) rest = rest.subtract(Bundle.of([originIn(rest, entry)]));
  return checkTotal(rest.add(kept));
}

// Whether a user may take more. The exact calculator's rule is here, and Hadoop's is in hadoop-user-limit.ts.
import { NONE } from "../../../src/kernel/protocol";
import { UNIT } from "../../resources/entry";
import { NO_QUANTITIES, Quantities } from "../../resources/quantities";
import { nameOver, ratioOf, roundDown, setScale } from "../calculator";
import { settings } from "../settings";
import { hadoopLimitOf, isOverHadoopLimit } from "./hadoop-user-limit";
import { User, sumOfShares } from "./users";

/** Shares that are equal but for rounding count as equal. */
const SHARE_SLACK: f64 = 1e-12;

const limit = new Quantities();
const reach = new Quantities();

/**
 * Exactly: never past the user limit factor. And among waiting users, either within their part of the guarantee, or
 * not ahead of their part of what is used. Some waiting user always is not, so the limits leave nothing idle.
 */
export function mayTake(user: User, wanted: Quantities): bool {
  const leaf = user.leaf;
  if (!leaf.limitsUsers) return true;
  if (!settings.isExact) return !isOverHadoopLimit(user);
  if (nameOverCap(user, user, wanted) !== NONE) return false;
  const part = partOf(user);
  if (part >= 1 || (leaf.hasGuarantee && nameOver(user, wanted, leaf.scale, part) === NONE)) return true;
  return ratioOf(user, leaf.partition.scale) <= allowedShare(user) + SHARE_SLACK;
}

/** A name of which the user could not have that much even if it held nothing else, or NONE. */
export function nameNeverAllowed(user: User, wanted: Quantities): i32 {
  return settings.isExact ? nameOverCap(user, NO_QUANTITIES, wanted) : NONE;
}

/** The most that the user limit factor allows. The result is overwritten by the next call. */
export function capOf(user: User): Quantities {
  setScale(limit, user.leaf.guarantee, capFactor(user));
  return limit;
}

/** The limit as it now stands, for reports. The result is overwritten by the next call. */
export function limitOf(user: User): Quantities {
  if (!settings.isExact) return hadoopLimitOf(user);
  const leaf = user.leaf;
  const part = leaf.limitsUsers ? partOf(user) : 1;
  limit.clear();
  for (let i = 0; i < leaf.maximum.length; i++) {
    const name = leaf.maximum.nameAt(i);
    const guarantee = leaf.guarantee.get(name);
    let amount = leaf.maximum.amountAt(i);
    if (guarantee > 0) amount = min(amount, guarantee * capFactor(user));
    if (part < 1) amount = min(amount, max(guarantee * part, leaf.partition.total.get(name) * allowedShare(user)));
    limit.set(name, roundDown(amount, 1));
  }
  return limit;
}

/** Adds what the user could still be given, by its own limit, its leaf's, and what the partition has left. */
export function addHeadroom(user: User, headroom: Quantities): void {
  const leaf = user.leaf;
  const partition = leaf.partition;
  const own = limitOf(user);
  leaf.findReach(reach);
  for (let i = 0; i < own.length; i++) {
    const name = own.nameAt(i);
    const room = max(0, min(own.amountAt(i) - user.get(name), reach.get(name) - leaf.held.get(name)));
    const step = max(1, settings.minimum.get(name));
    headroom.adjust(
      name,
      max(0, min(roundDown(room, step), partition.total.get(name) - partition.root.held.get(name))),
    );
  }
}

function nameOverCap(user: User, used: Quantities, wanted: Quantities): i32 {
  const factor = capFactor(user);
  return factor === Infinity || !user.leaf.hasGuarantee ? NONE : nameOver(used, wanted, user.leaf.scale, factor);
}

function capFactor(user: User): f64 {
  const factor = user.leaf.queue.rules.userLimitFactor;
  return factor === Infinity ? factor : (factor * user.weight) / UNIT;
}

function leastPart(user: User): f64 {
  return (user.weight / UNIT) * (user.leaf.queue.rules.minimumUserPercent / 100);
}

/** Its part among the waiting users, as if it were one of them. */
function evenPart(user: User): f64 {
  const weights = user.leaf.users.activeWeight + (user.isActive ? 0 : user.weight);
  return weights === 0 ? 1 : user.weight / weights;
}

function partOf(user: User): f64 {
  return max(evenPart(user), leastPart(user));
}

function allowedShare(user: User): f64 {
  const users = user.leaf.users;
  const scale = user.leaf.partition.scale;
  const ofActive = evenPart(user) * sumOfShares(users.dominantOfActive, scale);
  return max(ofActive, leastPart(user) * sumOfShares(users.dominantOfAll, scale));
}

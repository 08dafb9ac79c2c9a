// Eligibility masks, by which a visit skips those who cannot take anything from an agent. They only prune: whoever passes
// is still put to the rules, so a bit may err towards yes, and never towards no.
//
// A mask has four words. The first two have a half for ordinary agents and a half for agents that are kept
// for GPU frameworks.
//   owed     the names in which a guarantee is unmet
//   fit      the ways in which an offer could reach the framework's minAllocatable
//   groups   its constraints, modulo 32
//   classes  the classes of agents that the pruner has not ruled out for it, and whether it is changed
import { LANES } from "../../src/engine/kernel/constants";
import { Quantities } from "../resources/quantities";

const HALF = 16;
export const ORDINARY_AGENTS: u32 = 1;
export const GPU_AGENTS: u32 = 1 << HALF;
export const ALL_AGENTS: u32 = ORDINARY_AGENTS | GPU_AGENTS;
export const LANE_BITS: u32 = (1 << LANES) - 1;

/** In either of the first two words: a framework that is open to offers at all. */
export const ANYONE: u32 = 1 << (HALF - 1);
/** The rest of the word `owed`. */
export const NAME_BITS: u32 = ANYONE - 1;

// The word `fit`. Its lowest bits, one a lane, stand for the alternatives of minAllocatable that begin with that lane.
/** One bit a lane: a framework that has no minimum in the lanes takes any amount of it. */
export const ANY_AMOUNT_SHIFT = LANES;
/** Such a framework also takes anything in the tail. */
export const ANY_IN_TAIL: u32 = 1 << (2 * LANES);
export const REVOCABLE: u32 = ANY_IN_TAIL << 1;
/** Set, for one visit, on the roles that have a reservation on the agent and on their ancestors. */
export const RESERVATION: u32 = ANY_IN_TAIL << 2;

// The word `classes`.
export const AGENT_CLASSES = 31;
export const EVERY_CLASS: u32 = (1 << AGENT_CLASSES) - 1;
/** It may want what it did not when the sleeping agents fell asleep. */
export const CHANGED: u32 = ~EVERY_CLASS;

export function maskOf(owed: u32, fit: u32, groups: u32, classes: u32): v128 {
  return i32x4(owed, fit, groups, classes);
}

/** Bits to add to a mask or a filter. */
export function extraBits(owed: u32, fit: u32, classes: u32 = 0): v128 {
  return i32x4(owed, fit, 0, classes);
}

export function classBits(mask: v128): u32 {
  return i32x4.extract_lane(mask, 3);
}

export function owedBits(mask: v128): u32 {
  return i32x4.extract_lane(mask, 0);
}

export function fitBits(mask: v128): u32 {
  return i32x4.extract_lane(mask, 1);
}

/** Adds those names to `owed`, in the halves in which the mask has anyone. */
export function withOwed(mask: v128, names: u32): v128 {
  const owed = owedBits(mask);
  return i32x4.replace_lane(mask, 0, owed | (names * ((owed >> (HALF - 1)) & ALL_AGENTS)));
}

/** Keeps only those bits of the first two words, in both halves. */
export function narrowed(mask: v128, owed: u32, fit: u32): v128 {
  return v128.and(mask, i64x2.replace_lane(i64x2.splat(-1), 0, ((u64(fit) << 32) | owed) * ALL_AGENTS));
}

/** The names that are above zero. Rare names share bits. */
export function nameBits(quantities: Quantities): u32 {
  return quantities.hasRareNames ? quantities.presentLanes | rareNameBits(quantities) : quantities.presentLanes;
}

/** @noinline */
function rareNameBits(quantities: Quantities): u32 {
  let bits: u32 = 0;
  for (let i = LANES; i < quantities.length; i++) bits |= 1 << (LANES + (quantities.nameAt(i) % (HALF - 1 - LANES)));
  return bits;
}

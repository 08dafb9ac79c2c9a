// A snapshot cannot know which ids were given out after it, nor whether it has been restored before. Only the time of
// day tells two restores apart, so a restored engine goes on from a mark that rises faster than an engine counts.
import { randomInt } from "../platform.js";

const EPOCH_MS = Date.UTC(2025, 0, 1);
const LEAST_BLIND_SKIP = 2 ** 32;

/** How fast the mark rises. Offers are quicker to make, and containers' ids must stay small enough to be adopted. */
export const OFFER_IDS_PER_MS = 8192;
export const CONTAINER_IDS_PER_MS = 4096;

let originMs = performance.timeOrigin;

/** By the system's clock, but finer than a millisecond, and never going back within a process. */
export function markNow(idsPerMs: number): number {
  const elapsedMs = performance.now();
  originMs = Math.max(originMs, Date.now() - elapsedMs);
  return Math.floor((originMs - EPOCH_MS + elapsedMs) * idsPerMs);
}

/** How many ids to leave out after `lastId`, when earlier restores have left out `skipped` in all. */
export function idsToSkip(lastId: number, skipped: number, mark: number): number {
  if (lastId < mark) return mark - lastId;
  // An adopted id is ahead of the mark. Its lead is kept, so that a chain of restores skips the mark only once.
  if (skipped < mark) return mark - skipped;
  // The clock is behind that of an earlier restore, which leaves only chance to tell restores apart.
  return randomInt(LEAST_BLIND_SKIP, 2 * LEAST_BLIND_SKIP);
}

import { BestFit } from "./best-fit";
import { LeastFragmentation } from "./least-fragmentation";
import { Score } from "./score";
import { Spread } from "./spread";

/** By the protocol's Placement. */
export function makeScores(): StaticArray<Score> {
  return [new Spread(), new BestFit(), new LeastFragmentation()];
}

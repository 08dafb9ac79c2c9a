// Where GPUs are shared, victims help only if they are on the same ones.
import { UNIT } from "../../resources/entry";
import { Shape } from "../room/shape";
import { Space } from "../room/space";
import { Victim } from "../state/victim-index";

/** A GPU, with the dearest kind, the highest priority and the newest of the candidates on it. */
class Card {
  takeable: f64 = 0;
  kind: f64 = -1;
  priority: f64 = -Infinity;
  newest: f64 = 0;

  constructor(
    readonly index: i32,
    readonly free: f64,
  ) {}

  add(victim: Victim): void {
    this.takeable += victim.container.shape.ofEachGpu;
    this.kind = max(this.kind, victim.tier);
    this.priority = max(this.priority, victim.tie);
    this.newest = max(this.newest, victim.container.id);
  }
}

function cheaperCardFirst(a: Card, b: Card): i32 {
  if (a.kind !== b.kind) return a.kind < b.kind ? -1 : 1;
  if (a.free !== b.free) return a.free > b.free ? -1 : 1;
  if (a.priority !== b.priority) return a.priority < b.priority ? -1 : 1;
  return a.newest === b.newest ? a.index - b.index : a.newest > b.newest ? -1 : 1;
}

/** The indices of the cheapest GPUs that can be cleared, as many as the shape needs. */
export function cardsToClear(shape: Shape, room: Space, candidates: Array<Victim>): Array<i32> {
  const cards = new Array<Card>(0);
  for (let index = 0; index < room.gpuCount; index++) cards.push(new Card(index, room.freeOfGpu(index)));
  for (let i = 0; i < candidates.length; i++) {
    const indices = candidates[i].container.gpuIndices;
    for (let j = 0; j < indices.length; j++) if (indices[j] < cards.length) cards[indices[j]].add(candidates[i]);
  }
  cards.sort(cheaperCardFirst);
  const chosen = new Array<i32>(0);
  for (let i = 0; i < cards.length && chosen.length * UNIT < shape.gpus; i++) {
    if (cards[i].free + cards[i].takeable >= shape.ofEachGpu) chosen.push(cards[i].index);
  }
  return chosen;
}

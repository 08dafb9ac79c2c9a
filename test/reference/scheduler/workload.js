// The asks that least-fragmentation expects, and the idle GPU that they could not use.
import { satisfies } from "./agents.js";
import { COMMON, UNIT, byName, get } from "./amounts.js";

const TYPICAL_FRACTION = 0.95;

const total = (numbers) => numbers.reduce((all, number) => all + number, 0);

/** The parts of GPUs that are too small, and a quarter of what would be left once the other resources ran out. */
function lostTo(lanes, room, idle) {
  const piece = Math.min(lanes.gpus, UNIT);
  const parts = room.gpus.map((free) => Math.max(0, free));
  const scraps = total(parts.filter((free) => free < piece));
  const byGpus = total(parts.map((free) => Math.floor(free / piece) * piece)) / lanes.gpus;
  const others = COMMON.filter((name) => name !== "gpus" && lanes[name] > 0);
  const byRest = Math.min(byGpus, ...others.map((name) => get(room.free, name) / lanes[name]));
  return scraps + 0.25 * (1 - byRest / byGpus) * (idle - scraps);
}

/** It leaves out what happens beyond 256 patterns or 65,536 containers, when rare and old asks are forgotten. */
export class Workload {
  #patterns = new Map();
  #seenAtWeighing = 0;

  /** The patterns are weighed anew each time that the containers asked for have doubled. */
  note({ size, constraints }, count) {
    const lanes = byName(COMMON, (name) => get(size, name));
    const key = JSON.stringify([lanes, constraints]);
    if (!this.#patterns.has(key)) this.#patterns.set(key, { lanes, constraints, seen: 0, weight: 0 });
    this.#patterns.get(key).seen += count;
    const patterns = [...this.#patterns.values()];
    const all = total(patterns.map(({ seen }) => seen));
    if (all < 2 * this.#seenAtWeighing) return;
    this.#seenAtWeighing = all;
    for (const pattern of patterns) {
      const commoner = total(patterns.map(({ seen }) => (seen > pattern.seen ? seen : 0)));
      pattern.weight = commoner < all * TYPICAL_FRACTION ? pattern.seen : 0;
    }
  }

  fragmentationOf(agent, room) {
    const idle = get(room.free, "gpus");
    if (idle === 0) return 0;
    const largest = Math.max(room.idleGpus.length * UNIT, ...room.gpus);
    let [lost, weights] = [0, 0];
    for (const { lanes, constraints, weight } of this.#patterns.values()) {
      const hasRoom = lanes.gpus <= largest && COMMON.every((name) => lanes[name] <= get(room.free, name));
      const fits = lanes.gpus > 0 && hasRoom && satisfies(agent, constraints);
      lost += weight * (fits ? lostTo(lanes, room, idle) : idle);
      weights += weight;
    }
    return lost === 0 ? 0 : lost / weights;
  }

  /** From 0 to 200, and higher where fragmentation grows less. */
  scoreOf(agent, shape, gpuIndices, room = agent.room) {
    const before = this.fragmentationOf(agent, room);
    const after = this.fragmentationOf(agent, room.with(shape, gpuIndices));
    return Math.trunc(200 / (1 + Math.exp((after - before) / UNIT)));
  }
}

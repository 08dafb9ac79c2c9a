import { mix } from "../../reference/shuffle.js";

/** Random choices that a seed repeats. */
export class Dice {
  #counter;

  constructor(seed) {
    this.#counter = mix(seed);
  }

  #fraction() {
    this.#counter = (this.#counter + 0x9e3779b9) >>> 0;
    return mix(this.#counter) / 2 ** 32;
  }

  chance = (probability) => this.#fraction() < probability;

  /** Both ends included. */
  between = (low, high) => low + Math.floor(this.#fraction() * (high - low + 1));

  /** Undefined if there is nothing to pick. */
  pick = (items) => items[this.between(0, items.length - 1)];

  some = (items, probability = 0.5) => items.filter(() => this.chance(probability));

  times = (low, high, make) => Array.from({ length: this.between(low, high) }, (_, index) => make(index));

  /** A key of `weights`, as likely as its weight. */
  weighted(weights) {
    const entries = Object.entries(weights);
    let roll = this.#fraction() * entries.reduce((total, [, weight]) => total + weight, 0);
    return entries.find(([, weight]) => (roll -= weight) < 0)[0];
  }
}

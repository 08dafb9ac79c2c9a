import { type Quantities, quantitiesOf } from "../../engine/resources/bundle.js";
import type { Demand } from "./demand.js";
import type { Pool } from "./pools.js";

/** Each takes memory for every agent. A lack of any rarer resource is found by a cycle that makes no offer. */
const MOST_NAMES = 6;

/** Resources as vectors: of the names that tasks want most, each as a fraction of the cluster. */
export class Shapes {
  readonly names: readonly string[];
  readonly #totals: readonly number[];

  constructor(demands: readonly Demand[], totals: Quantities) {
    const counts = new Map<string, number>();
    for (const { wanted, clients } of demands) {
      for (const name of wanted.keys()) counts.set(name, (counts.get(name) ?? 0) + clients);
    }
    const mostWantedFirst = [...counts].sort(([, a], [, b]) => b - a);
    this.names = mostWantedFirst.slice(0, MOST_NAMES).map(([name]) => name);
    this.#totals = this.names.map((name) => totals.get(name) ?? Infinity);
  }

  /** `amountOf` gets a name and its index. */
  of(amountOf: (name: string, index: number) => number | undefined): number[] {
    return this.names.map((name, index) => (amountOf(name, index) ?? 0) / (this.#totals[index] ?? Infinity));
  }

  ofPool({ bundle }: Pool): number[] {
    const quantities = quantitiesOf(bundle);
    return this.of((name) => quantities.get(name));
  }
}

function dot(a: readonly number[], b: readonly number[]): number {
  return a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);
}

/** The cosine of two shapes: 1 for the same proportions, and 0 for nothing in common. */
export function similarity(a: readonly number[], b: readonly number[]): number {
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0;
}

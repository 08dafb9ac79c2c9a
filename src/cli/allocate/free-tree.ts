/** The least that an agent must have free in one column. */
export interface Want {
  column: number;
  amount: number;
}

/** Free amounts of numbered agents, under a binary tree of maxima that lets a search skip the full ones. */
export class FreeTree {
  readonly #columns: number;
  readonly #leaves: number;
  readonly #most: Float64Array;

  constructor(agents: number, columns: number) {
    this.#columns = columns;
    this.#leaves = 2 ** Math.ceil(Math.log2(agents));
    this.#most = new Float64Array(2 * this.#leaves * columns);
  }

  amountOn(agent: number, column: number): number {
    return this.#at(this.#leaves + agent, column);
  }

  adjust(agent: number, column: number, change: number): void {
    let node = this.#leaves + agent;
    let most = this.#at(node, column) + change;
    for (; node >= 1 && most !== this.#at(node, column); node >>= 1) {
      this.#most[node * this.#columns + column] = most;
      most = Math.max(most, this.#at(node ^ 1, column));
    }
  }

  /** The first agent from that one on that has all that is wanted, or Infinity. */
  first(from: number, wants: readonly Want[]): number {
    if (from >= this.#leaves) return Infinity;
    for (let node = this.#leaves + from; ;) {
      if (this.#covers(node, wants)) {
        if (node >= this.#leaves) return node - this.#leaves;
        node *= 2;
      } else {
        while (node & 1) node >>= 1;
        if (node === 0) return Infinity;
        node++;
      }
    }
  }

  #covers(node: number, wants: readonly Want[]): boolean {
    for (const { column, amount } of wants) if (this.#at(node, column) < amount) return false;
    return true;
  }

  #at(node: number, column: number): number {
    return this.#most[node * this.#columns + column] ?? 0;
  }
}

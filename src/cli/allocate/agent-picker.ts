import { agentIds } from "../../files/agent-group.js";
import type { Bundle } from "../../engine/resources/bundle.js";
import type { Demand } from "./demand.js";
import { FreeTree, type Want } from "./free-tree.js";
import type { PoolGroup, RankedPool } from "./pool-groups.js";
import { type Shapes, similarity } from "./shapes.js";

export interface Candidate {
  readonly index: number;
  readonly agentId: string;
  readonly range: PoolRange;
}

/** The place of a pool's agents among all. */
interface PoolRange extends RankedPool {
  readonly group: number;
  /** The index after its last agent. */
  readonly end: number;
}

/** Where a framework's search has got to. Nothing is ever freed, so an agent that had nothing for it never will. */
export interface Cursor {
  readonly demand: Demand;
  /** By group, the first index that is worth a try. */
  readonly from: number[];
  /** Quota allows it no more, but for what quota does not govern, such as its reservations. */
  isAtQuota: boolean;
}

/** What the cursors of one demand share. */
interface Search {
  readonly wants: readonly Want[];
  readonly shape: readonly number[];
  /** By group, the first index that may have room, and the last pool that was found to suit. */
  readonly starts: number[];
  readonly suited: PoolRange[];
}

/** Chooses an agent that may still have room for a task, from the first such one of each group. */
export class AgentPicker {
  readonly candidates: Candidate[] = [];
  readonly #shapes: Shapes;
  /** A name has a column for what is unreserved, and if there are reservations to use, a second that counts those too. */
  readonly #width: 1 | 2;
  readonly #free: FreeTree;
  readonly #groupStarts: number[] = [];
  readonly #searches = new Map<Demand, Search>();

  constructor(groups: readonly PoolGroup[], demands: readonly Demand[], shapes: Shapes) {
    const { candidates } = this;
    for (const [group, members] of groups.entries()) {
      this.#groupStarts.push(candidates.length);
      for (const { pool, contention } of members) {
        const range = { pool, contention, group, end: candidates.length + pool.size };
        for (const agents of pool.groups) {
          for (const agentId of agentIds(agents)) candidates.push({ index: candidates.length, agentId, range });
        }
      }
    }
    this.#shapes = shapes;
    this.#width = demands.some(({ reservedTo }) => reservedTo !== undefined) ? 2 : 1;
    this.#free = new FreeTree(candidates.length, shapes.names.length * this.#width);
    for (const agent of candidates) this.#adjust(agent, agent.range.pool.bundle, 1);
  }

  /** The least contested, and of those the one whose free resources are most like the task, which strands least. */
  choose(cursor: Cursor): Candidate | undefined {
    const { demand } = cursor;
    const search = this.#searches.get(demand) ?? this.#begin(demand);
    let best: Candidate | undefined;
    for (let group = 0; group < this.#groupStarts.length; group++) {
      let agent = this.#first(demand, search, group, cursor.from[group] ?? 0);
      while (agent && cursor.isAtQuota && demand.isOrdinaryOn(agent.range.pool)) {
        agent = this.#first(demand, search, group, agent.range.end);
      }
      cursor.from[group] = agent?.index ?? this.candidates.length;
      if (agent && (!best || this.#isBetter(agent, best, demand, search))) best = agent;
    }
    return best;
  }

  take(agent: Candidate, task: Bundle): void {
    this.#adjust(agent, task, -1);
  }

  #first(demand: Demand, { wants, starts, suited }: Search, group: number, from: number): Candidate | undefined {
    const start = starts[group] ?? 0;
    let agent = this.candidates[this.#free.first(Math.max(from, start), wants)];
    while (agent?.range.group === group && agent.range !== suited[group]) {
      if (demand.suits(agent.range.pool)) suited[group] = agent.range;
      else agent = this.candidates[this.#free.first(agent.range.end, wants)];
    }
    if (agent?.range.group !== group) agent = undefined;
    if (from <= start) starts[group] = agent?.index ?? this.candidates.length;
    return agent;
  }

  #isBetter(agent: Candidate, other: Candidate, demand: Demand, { shape }: Search): boolean {
    if (agent.range.contention !== other.range.contention) return agent.range.contention < other.range.contention;
    const freeOn = ({ index }: Candidate): number[] =>
      this.#shapes.of((_, name) => this.#free.amountOn(index, this.#columnOf(name, demand)));
    return similarity(shape, freeOn(agent)) > similarity(shape, freeOn(other));
  }

  #columnOf(nameIndex: number, { reservedTo }: Demand): number {
    return nameIndex * this.#width + (reservedTo === undefined ? 0 : 1);
  }

  #begin(demand: Demand): Search {
    const wants = this.#shapes.names.flatMap((name, index) => {
      const amount = demand.wanted.get(name);
      return amount === undefined ? [] : { column: this.#columnOf(index, demand), amount };
    });
    const shape = this.#shapes.of((name) => demand.wanted.get(name));
    const search = { wants, shape, starts: [...this.#groupStarts], suited: [] };
    this.#searches.set(demand, search);
    return search;
  }

  #adjust({ index }: Candidate, bundle: Bundle, sign: 1 | -1): void {
    for (const { kind, amount, copies } of bundle) {
      const column = this.#shapes.names.indexOf(kind.name) * this.#width;
      // A shared volume is always free.
      if (column < 0 || (kind.shared && sign < 0)) continue;
      if (kind.role === undefined) this.#free.adjust(index, column, sign * amount * copies);
      if (this.#width === 2) this.#free.adjust(index, column + 1, sign * amount * copies);
    }
  }
}

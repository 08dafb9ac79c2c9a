import { agentIds } from "../../files/agent-group.js";
import type { Bundle } from "../../engine/resources/bundle.js";
import type { Demand } from "./demand.js";
import { FreeTree, type Want } from "./free-tree.js";
import type { Lane, RankedPool } from "./lanes.js";
import { type Shapes, likeness } from "./shapes.js";

export interface Site {
  readonly index: number;
  readonly agentId: string;
  readonly stretch: Stretch;
}

/** The place of a pool's agents among all. */
interface Stretch extends RankedPool {
  readonly lane: number;
  /** The index after its last agent. */
  readonly end: number;
}

/** Where a seeker has got to. Nothing is ever freed, so an agent that had nothing for it never will. */
export interface Seeker {
  readonly demand: Demand;
  /** By lane, the first index that is worth a try. */
  readonly from: number[];
  /** Quota allows it no more, but for what quota does not govern, such as its reservations. */
  isAtQuota: boolean;
}

/** What the seekers of one demand share. */
interface Search {
  readonly wants: readonly Want[];
  readonly shape: readonly number[];
  /** By lane, the first index that may have room, and the last pool that was found to suit. */
  readonly starts: number[];
  readonly suited: Stretch[];
}

/** Chooses an agent that may still have room for a task, from the first such one of each lane. */
export class Vacancies {
  readonly sites: Site[] = [];
  readonly #shapes: Shapes;
  /** A name has a column for what is unreserved, and if there are reservations to use, a second that counts those too. */
  readonly #width: 1 | 2;
  readonly #free: FreeTree;
  readonly #laneStarts: number[] = [];
  readonly #searches = new Map<Demand, Search>();

  constructor(lanes: readonly Lane[], demands: readonly Demand[], shapes: Shapes) {
    const { sites } = this;
    for (const [lane, members] of lanes.entries()) {
      this.#laneStarts.push(sites.length);
      for (const { pool, pressure } of members) {
        const stretch = { pool, pressure, lane, end: sites.length + pool.size };
        for (const group of pool.groups) {
          for (const agentId of agentIds(group)) sites.push({ index: sites.length, agentId, stretch });
        }
      }
    }
    this.#shapes = shapes;
    this.#width = demands.some(({ reservedTo }) => reservedTo !== undefined) ? 2 : 1;
    this.#free = new FreeTree(sites.length, shapes.names.length * this.#width);
    for (const site of sites) this.#adjust(site, site.stretch.pool.bundle, 1);
  }

  /** The least contested, and of those the one whose free resources are most like the task, which strands least. */
  choose(seeker: Seeker): Site | undefined {
    const { demand } = seeker;
    const search = this.#searches.get(demand) ?? this.#begin(demand);
    let best: Site | undefined;
    for (let lane = 0; lane < this.#laneStarts.length; lane++) {
      let site = this.#first(demand, search, lane, seeker.from[lane] ?? 0);
      while (site && seeker.isAtQuota && demand.isOrdinaryOn(site.stretch.pool)) {
        site = this.#first(demand, search, lane, site.stretch.end);
      }
      seeker.from[lane] = site?.index ?? this.sites.length;
      if (site && (!best || this.#isBetter(site, best, demand, search))) best = site;
    }
    return best;
  }

  take(site: Site, task: Bundle): void {
    this.#adjust(site, task, -1);
  }

  #first(demand: Demand, { wants, starts, suited }: Search, lane: number, from: number): Site | undefined {
    const start = starts[lane] ?? 0;
    let site = this.sites[this.#free.first(Math.max(from, start), wants)];
    while (site?.stretch.lane === lane && site.stretch !== suited[lane]) {
      if (demand.suits(site.stretch.pool)) suited[lane] = site.stretch;
      else site = this.sites[this.#free.first(site.stretch.end, wants)];
    }
    if (site?.stretch.lane !== lane) site = undefined;
    if (from <= start) starts[lane] = site?.index ?? this.sites.length;
    return site;
  }

  #isBetter(site: Site, other: Site, demand: Demand, { shape }: Search): boolean {
    if (site.stretch.pressure !== other.stretch.pressure) return site.stretch.pressure < other.stretch.pressure;
    const freeOn = ({ index }: Site): number[] =>
      this.#shapes.of((_, name) => this.#free.amountOn(index, this.#columnOf(name, demand)));
    return likeness(shape, freeOn(site)) > likeness(shape, freeOn(other));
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
    const search = { wants, shape, starts: [...this.#laneStarts], suited: [] };
    this.#searches.set(demand, search);
    return search;
  }

  #adjust({ index }: Site, bundle: Bundle, sign: 1 | -1): void {
    for (const { kind, amount, copies } of bundle) {
      const column = this.#shapes.names.indexOf(kind.name) * this.#width;
      // A shared volume is always free.
      if (column < 0 || (kind.shared && sign < 0)) continue;
      if (kind.role === undefined) this.#free.adjust(index, column, sign * amount * copies);
      if (this.#width === 2) this.#free.adjust(index, column + 1, sign * amount * copies);
    }
  }
}

// Rebuilds an engine from a snapshot's state. It goes through the ordinary calls and their checks, so that no content
// can upset the kernel.
import {
  checkBoolean,
  checkChoice,
  checkFinite,
  checkList,
  checkRecord,
  checkWholeBetween,
  mismatch,
} from "../checks.js";
import { FairlotError } from "../errors.js";
import type { Outcome } from "../kernel/channel.js";
import { Counter, Op } from "../kernel/protocol.js";
import { parseBundle } from "../resources/parse.js";
import { type Resources, resourcesOf } from "../resources/resources.js";
import { deactivateAgent } from "./agents.js";
import type { KernelLink } from "./link.js";
import { invalidSnapshot, openSnapshot } from "./snapshot-format.js";

/** No engine counts that far, even from the largest adopted id, and it leaves room to count on exactly. */
export const MAX_COUNT = 2 ** 52 + 2 ** 51;

export type Row = Record<string, unknown>;

export interface StoredState {
  settings: Row;
  time: number;
  content: Row;
}

/** What is wrong in a snapshot's content is the snapshot's fault, whichever check found it. */
export function blameSnapshot(error: unknown): never {
  const isContent = error instanceof FairlotError && !["INVALID_SNAPSHOT", "ENGINE_FAILED"].includes(error.code);
  throw isContent ? invalidSnapshot(error.message, error) : error;
}

export function openState(snapshot: unknown, engine: string, checkSettings: (settings: Row) => unknown): StoredState {
  try {
    const content = checkRecord("its state", openSnapshot(snapshot));
    checkChoice("its engine", content.engine, [engine]);
    const settings = checkRecord("its settings", content.settings);
    checkSettings(settings);
    return { settings, time: checkFinite("its time", content.time), content };
  } catch (error) {
    return blameSnapshot(error);
  }
}

export function rowsOf(row: Row, field: string): Row[] {
  return checkList(field, row[field], (item) => checkRecord(`one of the ${field}`, item));
}

export function checkCount(what: string, value: unknown, least = 0): number {
  return checkWholeBetween(what, value, least, MAX_COUNT);
}

/** Makes the calls without waiting for any, and collects their outcomes. */
export abstract class Restorer<Link extends KernelLink> {
  readonly outcomes: Outcome<unknown>[] = [];
  protected readonly link: Link;
  #bundles: Resources[] = [];
  /** The least that each counter can be, given the serials and ids restored so far. */
  readonly #reached = new Map<Counter, number>();

  constructor(link: Link) {
    this.link = link;
  }

  run({ content }: StoredState): void {
    this.#bundles = checkList("bundles", content.bundles, (text) => resourcesOf(parseBundle(text)));
    for (const row of rowsOf(content, "agents")) {
      this.countNext(Counter.AgentsJoined, "an agent's serial", row.serial);
      this.outcomes.push(this.addAgent(row));
      if (!checkBoolean("active", row.active)) this.outcomes.push(deactivateAgent(this.link, row.id));
    }
    this.restoreRest(content);
  }

  protected abstract addAgent(row: Row): Outcome<void>;

  protected abstract restoreRest(content: Row): void;

  protected resourcesOf({ resources }: Row): Resources {
    return this.#bundles[checkCount("a bundle's index", resources)] ?? mismatch("a bundle's index", "known", resources);
  }

  /** Notes that the counter has given out that number, or else one more. */
  protected reach(counter: Counter, value?: number): void {
    const reached = this.#reached.get(counter) ?? 0;
    this.#reached.set(counter, Math.max(reached, value ?? reached + 1));
  }

  /** Makes `value` the next number that the counter gives out. */
  protected countNext(counter: Counter, what: string, value: unknown): void {
    const next = checkCount(what, value, (this.#reached.get(counter) ?? 0) + 1);
    this.reach(counter, next);
    this.#setCounter(counter, next - 1);
  }

  protected restoreCounters(content: Row, named: Record<string, Counter>): void {
    const counters = checkRecord("its counters", content.counters);
    for (const [name, counter] of Object.entries(named)) {
      this.#setCounter(counter, checkCount(name, counters[name], this.#reached.get(counter)));
    }
  }

  #setCounter(counter: Counter, value: number): void {
    this.link.begin(Op.RestoreCounter).push(counter).push(value).end();
    this.outcomes.push(this.link.channel.post());
  }
}

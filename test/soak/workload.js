import { FairlotError } from "fairlot";
import { Dice } from "../support/random/dice.js";

/** Names are shared within an era, and never come back once it is a few eras old. */
const ROUNDS_AN_ERA = 4;
const LIVE_ERAS = 3;
const ROUND_MS = 700;

/** What lasts until enough has come after it. */
export class Ring {
  items = [];

  constructor(size, retire) {
    this.size = size;
    this.retire = retire;
  }

  add(item) {
    if (this.items.push(item) > this.size) this.retire(this.items.shift());
  }
}

/** Rounds of calls on an engine in either thread mode. A subclass has `begin`, `round` and `achievements`. */
export class Workload {
  calls = 0;
  refused = 0;
  rounds = 0;
  #names = 0;
  #underWay = [];

  constructor(seed) {
    this.dice = new Dice(seed);
  }

  clock = () => this.rounds * ROUND_MS;

  get era() {
    return LIVE_ERAS + Math.floor(this.rounds / ROUNDS_AN_ERA);
  }

  get beginsEra() {
    return this.rounds % ROUNDS_AN_ERA === 0;
  }

  someEra() {
    return this.era - this.dice.between(0, LIVE_ERAS - 1);
  }

  fresh(prefix) {
    return `${prefix}-${++this.#names}`;
  }

  /** Makes the call without waiting. A refusal is part of the mix, but a malformed call or a failed engine is not. */
  call(method, args = [], onResult = undefined) {
    this.calls++;
    let outcome;
    try {
      outcome = this.engine[method](...args);
    } catch (error) {
      return this.#noteRefusal(error);
    }
    if (outcome instanceof Promise) this.#underWay.push(outcome.then(onResult, this.#noteRefusal));
    else onResult?.(outcome);
  }

  async settle() {
    await Promise.all(this.#underWay.splice(0));
  }

  async run(engine, untilCalls) {
    if (this.engine === undefined) {
      this.engine = engine;
      this.begin();
    }
    for (; this.calls < untilCalls; this.rounds++) await this.round();
    await this.settle();
  }

  #noteRefusal = (error) => {
    if (!(error instanceof FairlotError) || ["INVALID_ARGUMENT", "ENGINE_FAILED"].includes(error.code)) throw error;
    this.refused++;
  };
}

// The units that a pass could not serve in their turn. They get holds when a later one is about to overtake them.
import { userLimitOf } from "./filters.js";
import { MOST_HOLDS, couldHold, entitledAt, holdOf, holdsWithSpots, makeHold } from "./holds.js";
import { pathOf } from "./queues.js";
import { partyOf } from "./units.js";

export class Line {
  /** The queues and users that go behind their siblings, so that their small units do not spend the turn of a large one. */
  behind = new Set();
  /** The parties that have been served. */
  #served = new Set();
  #heads = new Set();
  #limits = new Set();
  #front = [];
  #isOpen = true;
  #yielder;

  /** `refusal` is a limit's, or else the unit lacks room. */
  note(survey, unit, refusal) {
    if (!this.#isOpen || this.#heads.has(partyOf(unit))) return;
    if (refusal && (!refusal.limit || this.#hasMet(survey, unit, refusal))) return;
    if (!couldHold(survey, unit)) return;
    const isEntitled = survey.state.now >= entitledAt(survey, unit);
    if (refusal) {
      this.#limits.add(refusal.limit);
      if (isEntitled) this.#front.push({ unit, limit: refusal.limit });
      return;
    }
    this.#heads.add(partyOf(unit));
    for (const key of [partyOf(unit), ...pathOf(unit.application.queue).map(({ path }) => path)]) this.behind.add(key);
    if (holdOf(survey, unit)) return;
    if (isEntitled && this.#yields(survey, unit)) this.#yielder = unit.lead;
    const count = holdsWithSpots(survey).length + this.#front.filter(({ limit }) => !limit).length;
    this.#isOpen = isEntitled && !this.#yielder && count < MOST_HOLDS;
    if (this.#isOpen) this.#front.push({ unit });
  }

  /** Makes the holds that are due before the unit starts, or without one all. Returns whether it made any. */
  protectFrom(survey, { application } = {}) {
    const limits = application && [userLimitOf(application), ...pathOf(application.queue).map(({ path }) => path)];
    const due = this.#front.filter(({ limit }) => !limit || !limits || limits.includes(limit));
    this.#front = this.#front.filter((entry) => !due.includes(entry));
    const before = survey.history.holds.length;
    let isBlocked = false;
    for (const { unit, limit } of due) {
      if (holdOf(survey, unit) || (isBlocked && !limit) || makeHold(survey, unit, !limit)) continue;
      // It can hold once those before it have started, and no later one may take its place.
      isBlocked = holdsWithSpots(survey).length + survey.history.claims.length > 0;
    }
    if (isBlocked) this.#isOpen = false;
    return survey.history.holds.length > before;
  }

  /** Returns whether it was served in its turn. */
  noteServed(survey, unit) {
    this.#served.add(partyOf(unit));
    if (this.#yielder) this.#yielder.yieldedAt = survey.history.endings;
    return this.#heads.size === 0;
  }

  /** Call when a unit that its user's limit had refused is served after all. */
  withdraw({ lead }) {
    this.#front = this.#front.filter(({ unit }) => unit.lead !== lead);
  }

  #hasMet(survey, { application, wanted }, { limit }) {
    const isFull = (branch) => this.#limits.has(branch.queue.path) && !survey.hasRoom(branch, branch.used, wanted);
    return this.#limits.has(limit) || pathOf(survey.branchOf(application.queue)).some(isFull);
  }

  /** Once, a unit whose turn came only as others took the room lets them fill it, and holds from the next ending on. */
  #yields({ settings, state, history }, unit) {
    const { yieldedAt, waitingSince } = unit.lead;
    if (settings.backfill) return false;
    if (yieldedAt !== undefined) return yieldedAt === history.endings;
    return this.#served.size > 0 && !this.#served.has(partyOf(unit)) && waitingSince < state.now;
  }
}

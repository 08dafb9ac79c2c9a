import { createAllocatorSync } from "fairlot";
import { describe, expect, it } from "vitest";
import { createCheckedScheduler } from "../support/checked.js";
import * as allocatorScripts from "../support/random/scripts.js";
import * as schedulerScripts from "../support/scheduler-scripts/scripts.js";

const ENGINES = {
  "an allocator": { ...allocatorScripts, createSync: createAllocatorSync },
  "a scheduler": {
    ...schedulerScripts,
    createSync: (options) => createCheckedScheduler({ ...options, onWarning() {} }),
  },
};

/** An engine with a clock of its own, and its place in a script. */
class Player {
  next = 0;
  nowMs = 0;
  clock = () => this.nowMs;

  fork() {
    const fork = Object.assign(new Player(), { next: this.next, nowMs: this.nowMs });
    fork.engine = this.engine.fork({ clock: fork.clock });
    return fork;
  }

  take(steps) {
    const step = steps[this.next++];
    this.nowMs = step.nowMs;
    return step;
  }
}

describe.each(Object.entries(ENGINES))("on random calls, forks of %s", (_, scripts) => {
  const { forRandomScripts, outcomeOf, createSync } = scripts;

  it("decide as their parent does, whichever is ahead", () =>
    forRandomScripts({ runs: 15 }, ({ options, steps }, dice) => {
      const first = new Player();
      first.engine = createSync({ ...options, clock: first.clock });
      const players = [first];
      for (let behind = players; behind.length > 0; behind = players.filter(({ next }) => next < steps.length)) {
        const player = dice.pick(behind);
        for (let left = dice.between(1, 30); left > 0 && player.next < steps.length; left--) {
          if (players.length < 4 && dice.chance(0.02)) players.push(player.fork());
          const step = player.take(steps);
          expect(outcomeOf(player.engine, step), `call ${player.next - 1}`).toEqual(step.expected);
        }
      }
      for (const { engine } of players) expect(engine.snapshot()).toEqual(first.engine.snapshot());
      for (const { engine } of players) engine.close();
    }));
});

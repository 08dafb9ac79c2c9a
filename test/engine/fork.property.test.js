import { createAllocator, createAllocatorSync, createScheduler } from "fairlot";
import { describe, expect, it } from "vitest";
import { createCheckedScheduler } from "../support/checked.js";
import * as allocatorScripts from "../support/random/scripts.js";
import * as schedulerScripts from "../support/scheduler-scripts/scripts.js";
import { comparable } from "../support/spelling.js";

const { refusalOf } = allocatorScripts;

const ENGINES = {
  "an allocator": { ...allocatorScripts, spell: comparable, create: createAllocator, createSync: createAllocatorSync },
  "a scheduler": {
    ...schedulerScripts,
    spell: schedulerScripts.plain,
    create: (options) => createScheduler({ ...options, onWarning() {} }),
    createSync: (options) => createCheckedScheduler({ ...options, onWarning() {} }),
  },
};

let namesMade = 0;

/** Interns enough names for a sweep to start, in calls that the kernel refuses. */
function useUpNames(engine) {
  for (let call = 0; call < 12; call++) {
    const resources = Object.fromEntries(Array.from({ length: 40 }, () => [`unused${namesMade++}`, 1]));
    engine.updateAgent("nobody", { resources }).catch(() => undefined);
  }
}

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
  const { forRandomScripts, outcomeOf, spell, create, createSync } = scripts;

  it("decide as their parent does, whichever is ahead", () =>
    forRandomScripts({ runs: 6 }, ({ options, steps }, dice) => {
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

  it("do so on a worker, amid calls that are not awaited and sweeps of names", () =>
    forRandomScripts({ runs: 4 }, async ({ options, steps }, dice) => {
      async function play(player, forksLeft) {
        const engine = (player.engine = await player.engine);
        const forkAt = dice.times(forksLeft, forksLeft, () => dice.between(player.next, steps.length - 1));
        const [first, outcomes, forks] = [player.next, [], []];
        while (player.next < steps.length) {
          if (forkAt.includes(player.next)) {
            if (dice.chance(0.6)) useUpNames(engine);
            if (dice.chance(0.5)) await dice.pick([...outcomes, undefined]);
            forks.push(play(player.fork(), forksLeft >> 1));
          }
          const { method, args } = player.take(steps);
          outcomes.push(engine[method](...args).then((result) => ({ result: spell(result) }), refusalOf));
          if (dice.chance(0.02)) await dice.pick(outcomes);
        }
        const snapshot = engine.snapshot();
        await engine.close();
        for (const [index, outcome] of outcomes.entries()) {
          expect(await outcome, `call ${first + index}, forked at ${first}`).toEqual(steps[first + index].expected);
        }
        for (const ofFork of await Promise.all(forks)) expect(ofFork).toEqual(await snapshot);
        return snapshot;
      }
      const first = new Player();
      first.engine = create({ ...options, clock: first.clock });
      await play(first, 2);
    }));
});

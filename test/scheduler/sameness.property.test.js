import { createScheduler } from "fairlot";
import { describe, expect, it } from "vitest";
import { refusalOf } from "../support/random/scripts.js";
import { forRandomScripts, openClocked, outcomeOf, plain } from "../support/scheduler-scripts/scripts.js";
import { contentOf } from "../support/scheduler-scripts/state.js";

describe("on random calls", () => {
  it("a worker whose calls are not awaited answers as the calling thread does", () =>
    forRandomScripts({ runs: 15 }, async ({ options, steps }, dice) => {
      let nowMs = 0;
      const scheduler = await createScheduler({ ...options, clock: () => nowMs, onWarning() {} });
      const outcomes = [];
      for (const step of steps) {
        nowMs = step.nowMs;
        outcomes.push(scheduler[step.method](...step.args).then((result) => ({ result: plain(result) }), refusalOf));
        if (dice.chance(0.03)) await dice.pick(outcomes);
      }
      await scheduler.close();
      for (const [index, step] of steps.entries())
        expect(await outcomes[index], `call ${index}`).toEqual(step.expected);
    }));

  it("a scheduler that is restored again and again has the same future, and the same snapshots", () =>
    forRandomScripts({ runs: 60 }, ({ options, steps }, dice) => {
      const original = openClocked(options);
      let restored = openClocked(options);
      for (const [index, step] of steps.entries()) {
        original.clock.nowMs = restored.clock.nowMs = step.nowMs;
        if (dice.chance(0.08)) {
          const restore = restored.scheduler.snapshot();
          restored.scheduler.close();
          restored = openClocked({ restore, replay: true }, step.nowMs);
          const content = contentOf(original.scheduler.snapshot());
          expect(contentOf(restored.scheduler.snapshot()), `before call ${index}`).toEqual(content);
        }
        outcomeOf(original.scheduler, step);
        expect(outcomeOf(restored.scheduler, step), `call ${index}`).toEqual(step.expected);
      }
    }));

  it("looking in and recording activities change no decision", () =>
    forRandomScripts({ runs: 80, weights: { inspect: 10 } }, ({ options, steps }) => {
      const { scheduler, clock } = openClocked(options);
      for (const [index, { method, args, nowMs, expected }] of steps.entries()) {
        clock.nowMs = nowMs;
        if (["application", "explain", "queueTree", "metrics"].includes(method)) continue;
        if (method === "heartbeat" && !expected.refused) {
          expect(plain(scheduler.heartbeat(args[0])), `call ${index}`).toEqual({
            ...expected.result,
            activities: undefined,
          });
        } else {
          expect(outcomeOf(scheduler, { method, args }), `call ${index}`).toEqual(expected);
        }
      }
    }));
});

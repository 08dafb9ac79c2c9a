import { describe, expect, it } from "vitest";
import { forRandomScripts, openClocked, play } from "../support/scheduler-scripts/scripts.js";
import { stateOf } from "../support/scheduler-scripts/state.js";

const isSchedule = ({ step, isMade }) => isMade && step.method === "schedule";
const settings = { runs: 80, style: "mixed", odds: { heartbeat: 0.1 } };

describe("on random calls", () => {
  it("explain has a reason for each ask that schedule left waiting, and for no other", () =>
    forRandomScripts(settings, (script) => {
      for (const moment of play(script)) {
        if (!isSchedule(moment)) continue;
        for (const { id, active, asks } of stateOf(moment.scheduler).applications) {
          const reasons = moment.scheduler.explain(id);
          const named = new Set(reasons.map(({ askId }) => askId));
          const waiting = asks.filter(({ count }) => count > 0).map((ask) => ask.id);
          const unexplained = named.has(undefined) ? [] : waiting.filter((askId) => !named.has(askId));
          const where = `${moment.where}: ${id} has ${JSON.stringify(reasons)}`;
          expect(active ? unexplained : named.has(undefined), where).toEqual(active ? [] : true);
          expect(
            [...named].filter((askId) => askId !== undefined && !waiting.includes(askId)),
            where,
          ).toEqual([]);
          expect(
            reasons.filter(({ message }) => /undefined|NaN|Infinity|:-/.test(message)),
            where,
          ).toEqual([]);
        }
      }
    }));

  it("schedule does not place an ask that explain has just said can never fit", () =>
    forRandomScripts(settings, (script) => {
      for (const { scheduler, step, isMade, where } of play(script)) {
        if (isMade || step.method !== "schedule") continue;
        for (const { applicationId, askId } of step.expected.result.placed) {
          const reasons = scheduler.explain(applicationId).filter((reason) => reason.askId === askId);
          const isHopeless = reasons.some(({ code }) => /NEVER|NO_AGENTS/.test(code));
          expect(isHopeless ? reasons : [], where).toEqual([]);
        }
      }
    }));

  it("schedule leaves nothing for a second call to place", () =>
    forRandomScripts({ ...settings, runs: 60 }, (script, dice) => {
      for (const moment of play(script)) {
        if (!isSchedule(moment) || moment.step.expected.result.placed.length === 0 || dice.chance(0.3)) continue;
        const { scheduler } = openClocked({ restore: moment.scheduler.snapshot() }, moment.clock.nowMs);
        // A round that is due at once may still withdraw a promise.
        if (moment.step.expected.result.nextAt !== moment.clock.nowMs) {
          expect(
            scheduler.schedule().placed.map(({ applicationId }) => applicationId),
            moment.where,
          ).toEqual([]);
        }
        scheduler.close();
      }
    }));
});

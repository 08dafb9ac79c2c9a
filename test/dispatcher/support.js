import { setImmediate as nextTurn } from "node:timers/promises";
import { createDispatcher } from "fairlot";
import { expect, onTestFinished } from "vitest";

export const CPU = { resources: "cpus:1" };

export const withCode = (code, rest) => expect.objectContaining({ code, ...rest });

/** A dispatcher for one test, with one agent and a clock that the test moves. */
export async function setUp(resources, options) {
  const clock = { nowMs: 0 };
  const agents = [{ id: "pool", resources }];
  const dispatcher = await createDispatcher({ agents, clock: () => clock.nowMs, ...options });
  onTestFinished(() => dispatcher.close());
  return { dispatcher, scheduler: dispatcher.scheduler, clock };
}

/** A step may be put off by one turn of the event loop, and a review of those who wait by another. */
export async function settle() {
  for (let turn = 0; turn < 3; turn++) await nextTurn();
}

/** What has become of a promise so far. */
export function watch(promise) {
  const seen = { state: "waiting" };
  promise.then(
    (value) => Object.assign(seen, { state: "granted", value }),
    (reason) => Object.assign(seen, { state: "rejected", reason }),
  );
  return seen;
}

export async function expectNothingHeld({ scheduler, waiting, running }) {
  expect({ waiting, running }).toEqual({ waiting: 0, running: 0 });
  expect(await scheduler.containers()).toEqual([]);
  const { used, pending, applications } = await scheduler.queueTree();
  expect([used.isEmpty, pending.isEmpty, applications]).toEqual([true, true, { active: 0, pending: 0 }]);
}

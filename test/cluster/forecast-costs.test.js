// A fork holds up the leader, so its callers are paced by what it cost. Here each takes an hour of a clock set by hand.
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DryRuns } from "../../dist/runtime/cluster/control/dry-runs.js";
import { Estimates } from "../../dist/runtime/cluster/control/estimates.js";
import { Future } from "../../dist/runtime/cluster/control/future.js";
import { createJobScheduler } from "../../dist/runtime/cluster/job-scheduler.js";

const HOUR_MS = 3_600_000;
const ask = { resources: "cpus:1" };

beforeEach(() => vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => vi.useRealTimers());

function slowToFork() {
  const scheduler = createJobScheduler({ clock: () => 0 });
  scheduler.addAgent({ id: "node", resources: "cpus:1" });
  scheduler.submit({ id: "job", asks: [ask] });
  return { fork: vi.fn(() => (vi.advanceTimersByTime(HOUR_MS), scheduler.fork())) };
}

test("readers share one fork for ten times its cost, however much changes", async () => {
  const scheduler = slowToFork();
  const runs = new Map([["job", { id: "job", isInLine: true, backlog: 0, pending: 1 }]]);
  const estimates = new Estimates(runs, () => new Future(scheduler, runs.values()));
  for (let hour = 1; hour <= 20; hour++) {
    estimates.noteChange();
    const answers = await Promise.all([true, false].map((explains) => estimates.of(["job"], explains)));
    expect(answers.flat().map(({ agentIds }) => agentIds)).toEqual([["node"], ["node"]]);
    vi.advanceTimersByTime(HOUR_MS);
  }
  expect(scheduler.fork).toHaveBeenCalledTimes(3);
  estimates.close();
});

test.each(["default", "gone"])("a dry run for the queue %s makes the next user's wait", async (queue) => {
  const scheduler = slowToFork();
  const dryRuns = new DryRuns((supposed) => new Future(scheduler, [], supposed));
  const [first, second] = await Promise.allSettled(
    ["ann", "bob"].map((user) => dryRuns.run({ queue, user, ask, backlog: 0, isSpread: false })),
  );
  expect(first.status).toBe(queue === "gone" ? "rejected" : "fulfilled");
  expect(second.reason.message).toContain("busy with other dry runs");
  expect(scheduler.fork).toHaveBeenCalledOnce();
});

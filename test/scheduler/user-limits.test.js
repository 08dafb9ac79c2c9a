import { describe, expect, it } from "vitest";
import { setUp } from "../support/scheduler-examples.js";

/** What each user holds after all have asked for the whole of a cluster of 12 cpus. */
function shares(rules, users, others = {}) {
  const { scheduler, submit, used } = setUp({ queues: { default: rules, ...others }, agents: { n1: "cpus:12" } });
  for (const user of users) submit(user, "cpus:1", 20, { user });
  scheduler.schedule();
  return users.map((user) => used(user));
}

describe("user limits", () => {
  it.each([
    ["none", {}, [12, 0]],
    ["an even split", { minimumUserPercent: 25 }, [6, 6]],
    ["parts of at least a quarter", { minimumUserPercent: 25 }, [3, 3, 3, 3, 0]],
    ["a weighted split", { minimumUserPercent: 0, userWeights: { u0: 2 } }, [8, 4]],
    ["a factor", { userLimitFactor: 0.25 }, [3, 3]],
    ["a weighted factor", { userLimitFactor: 0.25, userWeights: { u1: 2 } }, [3, 6]],
  ])("give %s", (_, rules, expected) => {
    expect(
      shares(
        rules,
        expected.map((_, index) => `u${index}`),
      ),
    ).toEqual(expected);
  });

  it("go on splitting beyond the guarantee, up to the factor", () => {
    expect(shares({ minimumUserPercent: 25 }, ["a", "b"], { idle: { weight: 5 } })).toEqual([6, 6]);
    expect(shares({ minimumUserPercent: 25, userLimitFactor: 2 }, ["a", "b"], { idle: { weight: 5 } })).toEqual([4, 4]);
  });

  it("take nothing from a user when another arrives, but give the newcomer what is freed", () => {
    const { run, served, releaseAll } = setUp({
      queues: { a: { minimumUserPercent: 50 } },
      agents: { n1: "cpus:4" },
      preemption: true,
    });
    const first = run("ada", "cpus:1", 9, { user: "ada" });
    expect(run("bob", "cpus:1", 9, { user: "bob" })).toEqual([]);
    releaseAll(first.slice(0, 2));
    expect(served()).toBe("bob bob");
  });

  it("show in the headroom and in the queue tree", () => {
    const { scheduler, run } = setUp({ queues: { a: { userLimitFactor: 0.5 } }, agents: { n1: "cpus:8;mem:100" } });
    run("app", "cpus:3;mem:10", 2, { user: "ada" });
    expect(`${scheduler.application("app").headroom}`).toBe("cpus:1;mem:40");
    const [{ user, active, used, limit }] = scheduler.queueTree().children[0].users;
    expect([user, active, `${used}`, `${limit}`]).toEqual(["ada", true, "cpus:3;mem:10", "cpus:4;mem:50"]);
  });
});

it("an ask that can never fit does not lower the other users' limits until it can", () => {
  const { scheduler, submit, run } = setUp({ queues: { q: { minimumUserPercent: 25 } }, agents: { n1: "cpus:100" } });
  submit("typo", "cpu:1", 1, { user: "b" });
  expect(run("work", "cpus:1", 100, { user: "a" })).toHaveLength(100);
  scheduler.ask("work", [{ count: 1 }], { add: true });
  expect(scheduler.queueTree().children[0].activeUsers).toBe(1);
  scheduler.addAgent({ id: "n2", resources: "cpu:1" });
  expect(scheduler.queueTree().children[0].activeUsers).toBe(2);
});

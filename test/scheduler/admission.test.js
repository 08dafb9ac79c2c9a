import { describe, expect, it } from "vitest";
import { withCode } from "../support/examples.js";
import { setUp } from "../support/scheduler-examples.js";

const agents = { n1: "cpus:10" };

describe("admission", () => {
  it("splits maxApplications among the leaves, and among the users of one with a factor", () => {
    const queues = { a: { minimumUserPercent: 50, userLimitFactor: 1 }, b: { weight: 4 } };
    const { scheduler } = setUp({ maxApplications: 10, queues });
    const submit = (id, user) => () => scheduler.submit({ id, user, queue: "a" });
    submit("1", "ada")();
    expect(submit("2", "ada")).toThrow('user "ada" in queue "root.a" is at its limit of 1 applications');
    submit("2", "bob")();
    expect(submit("3", "eve")).toThrow(withCode("LIMIT_EXCEEDED"));
    scheduler.finish("1");
    expect(submit("3", "eve")).not.toThrow();
  });

  it("keeps applications pending under a parent's limit, and admits the highest priority next", () => {
    const { scheduler, submit, served } = setUp({
      agents,
      queues: { p: { maxActiveApplications: 1, queues: { a: {}, b: {} } } },
    });
    submit("first", "cpus:1", 1, { queue: "a" });
    submit("second", "cpus:1", 1, { queue: "b" });
    submit("urgent", "cpus:1", 1, { queue: "b", priority: 1 });
    expect(served()).toBe("first");
    expect(scheduler.queueTree().applications).toEqual({ active: 1, pending: 2 });
    scheduler.finish("first");
    expect(served()).toBe("urgent");
    expect(scheduler.application("second").state).toBe("pending");
  });

  it("places a master before its application's other asks, whatever their order", () => {
    const { scheduler } = setUp({ agents });
    const asks = [
      { id: "work", resources: "cpus:1", count: 2 },
      { id: "boss", resources: "cpus:1", master: true, order: 9 },
    ];
    scheduler.submit({ id: "app", asks });
    expect(scheduler.schedule().placed.map(({ askId }) => askId)).toEqual(["boss", "work", "work"]);
  });

  it("keeps masters within their part, and passes over one that is too large", () => {
    const { scheduler, submit, served } = setUp({ agents, queues: { a: { maxMasterPercent: 30 } } });
    for (const [id, cpus] of Object.entries({ a: 2, b: 2, c: 1 })) submit(id, { cpus }, 1, { master: true });
    expect(served()).toBe("a c");
    scheduler.finish("a");
    expect(served()).toBe("b");
  });

  it("rounds asks up to the minimum allocation", () => {
    const { run } = setUp({ agents: { n1: "cpus:8;mem:8192" }, minimumAllocation: "cpus:1;mem:1024" });
    expect(`${run("app", "mem:1500")[0].resources}`).toBe("cpus:1;mem:2048");
  });
});

it("the scheduler's maxApplications is split by a guarantee that names no mem", () => {
  const queues = { a: { capacity: { gpus: 2 } }, b: { capacity: { gpus: 6 } } };
  const { submit } = setUp({ queues, maxApplications: 4, agents: { n1: "gpus:8;mem:100" } });
  submit("first", "gpus:1", 1, { queue: "a" });
  expect(() => submit("second", "gpus:1", 1, { queue: "a" })).toThrow("limit of 1 applications");
});

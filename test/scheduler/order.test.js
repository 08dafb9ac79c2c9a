import { describe, expect, it } from "vitest";
import { setUp } from "../support/scheduler-examples.js";

describe("among queues", () => {
  it("the one that uses the least of its guarantee goes first, and one without a guarantee last", () => {
    const { submit, served } = setUp({
      queues: { c: { weight: 0 }, b: {}, a: { weight: 2 } },
      agents: { n1: "cpus:9" },
    });
    for (const [queue, count] of Object.entries({ c: 9, b: 3, a: 4 })) submit(queue, "cpus:1", count, { queue });
    expect(served()).toBe("a b a a b a b c c");
  });

  it("each is measured in the resource of which it uses the largest part", () => {
    const { submit, served, used } = setUp({ queues: { a: {}, b: {} }, agents: { n1: "cpus:9;mem:18" } });
    submit("a", "cpus:1;mem:4", 9, { queue: "a" });
    submit("b", "cpus:3;mem:1", 9, { queue: "b" });
    expect(served()).toBe("a b a b a");
    expect([used("a", "mem"), used("b")]).toEqual([12, 6]);
  });

  it("priority decides among those below their guarantees, and among those above", () => {
    const { submit, served } = setUp({
      queueOrder: "priority",
      queues: { a: {}, b: { priority: 1 }, c: {} },
      agents: { n1: "cpus:6" },
    });
    for (const queue of ["a", "b"]) submit(queue, "cpus:1", 9, { queue });
    expect(served()).toBe("b b a a b b");
  });
});

describe("within a leaf", () => {
  it.each([
    ["fifo", {}, "urgent urgent first first second second"],
    ["fifo", { maxPriority: 0 }, "first first second second urgent urgent"],
    ["fair", {}, "first second urgent second urgent first"],
  ])("%s with %o serves %s", (order, options, expected) => {
    const { submit, served } = setUp({ ...options, queues: { a: { order } }, agents: { n1: "cpus:12" } });
    submit("first", "cpus:3", 2);
    submit("second", "cpus:1", 2);
    submit("urgent", "cpus:1", 2, { priority: 5 });
    expect(served()).toBe(expected);
  });

  it("fair-by-demand gives more to the application that wants more", () => {
    const { submit, scheduler, used } = setUp({ queues: { a: { order: "fair-by-demand" } }, agents: { n1: "mem:15" } });
    submit("small", "mem:1", 31);
    submit("large", "mem:1", 1023);
    scheduler.schedule();
    expect([used("small", "mem"), used("large", "mem")]).toEqual([5, 10]);
  });

  it("an application's asks go by order and then as stated, past one that does not fit", () => {
    const { scheduler } = setUp({ agents: { n1: "cpus:4" } });
    const ask = (id, order, cpus = 1) => ({ id, order, resources: { cpus } });
    scheduler.submit({ id: "app", asks: [ask("z", 1), ask("y", 1), ask("big", 0, 4), ask("x", -1)] });
    expect(scheduler.schedule().placed.map(({ askId }) => askId)).toEqual(["x", "z", "y"]);
  });
});

import { describe, expect, it } from "vitest";
import { alike, setUp } from "../support/scheduler-examples.js";

describe("guarantees", () => {
  it.each([
    ["weights", { a: { weight: 3 }, b: {} }, { a: "cpus:75;gpus:6", b: "cpus:25;gpus:2" }],
    ["percentages", { a: { capacity: 12.5 }, b: { capacity: 87.5 } }, { a: "cpus:12.5;gpus:1", b: "cpus:87.5;gpus:7" }],
    [
      "amounts",
      { a: { capacity: { gpus: 2 } }, b: { capacity: "cpus:10;gpus:1" } },
      { a: "gpus:2", b: "cpus:10;gpus:1" },
    ],
    [
      "amounts that are too large",
      { a: { capacity: { gpus: 12 } }, b: { capacity: { gpus: 4 } } },
      { a: "gpus:6", b: "gpus:2" },
    ],
    [
      "amounts, then percentages, then weights",
      { a: { capacity: { gpus: 4, "*": "1w" } }, b: { capacity: { "*": "50%" } }, c: { capacity: { "*": "4w" } } },
      { a: "cpus:10;gpus:4", b: "cpus:50;gpus:2", c: "cpus:40;gpus:2" },
    ],
    [
      "a parent's",
      { p: { queues: { a: { capacity: 25 }, b: { capacity: 75 } } }, c: {} },
      { p: "cpus:50;gpus:4", "p.a": "cpus:12.5;gpus:1", "p.b": "cpus:37.5;gpus:3", c: "cpus:50;gpus:4" },
    ],
  ])("follow from %s", (_, queues, expected) => {
    expect(setUp({ queues, agents: { n1: "cpus:100;gpus:8" } }).sizes("guarantee")).toEqual(expected);
  });

  it("follow the cluster, in which a deactivated agent counts only for what runs on it", () => {
    const { scheduler, run, releaseAll, sizes } = setUp({ queues: { a: {}, b: {} }, agents: alike(3, "cpus:4") });
    const running = run("app", "cpus:1", 1, { queue: "b", prefer: { agents: { n1: 1 } } });
    scheduler.deactivateAgent("n1");
    expect(sizes("guarantee").a).toBe("cpus:4.5");
    releaseAll(running);
    expect(sizes("guarantee").a).toBe("cpus:4");
    scheduler.removeAgent("n1");
    scheduler.updateAgent("n2", { resources: "cpus:1;fpga:3" });
    expect(sizes("guarantee").a).toBe("cpus:2.5;fpga:1.5");
  });

  it("by weight are cut to their maximums, and the siblings share what is cut off", () => {
    const queues = { a: { weight: 6, maximum: 20 }, b: { weight: 3 }, c: {} };
    const { sizes } = setUp({ queues, agents: { n1: "cpus:100" } });
    expect(sizes("guarantee")).toEqual({ a: "cpus:20", b: "cpus:60", c: "cpus:20" });
  });

  it("keep nothing idle", () => {
    const { run } = setUp({ queues: { a: { weight: 0 }, b: {} }, agents: { n1: "cpus:8" } });
    expect(run("x", "cpus:1", 20, { queue: "a" })).toHaveLength(8);
  });
});

describe("a maximum", () => {
  it("is a part of the parent's, or amounts that leave the other resources unbounded", () => {
    const queues = { p: { maximum: 50, queues: { a: { maximum: 50 }, b: { maximum: { gpus: 1, cpus: 70 } } } } };
    const { sizes } = setUp({ queues, agents: { n1: "cpus:100;gpus:8;mem:64" } });
    expect(sizes("maximum")).toEqual({
      p: "cpus:50;gpus:4;mem:32",
      "p.a": "cpus:25;gpus:2;mem:16",
      "p.b": "cpus:50;gpus:1;mem:32",
    });
  });

  it("of a parent binds its leaves together", () => {
    const { submit, served } = setUp({
      queues: { p: { maximum: { cpus: 3 }, queues: { a: {}, b: {} } } },
      agents: { n1: "cpus:8" },
    });
    for (const queue of ["a", "b"]) submit(queue, "cpus:1", 9, { queue });
    expect(served()).toBe("a b a");
  });

  it("binds only the asks that use its resource, and counts shares of GPUs", () => {
    const { run } = setUp({ queues: { a: { maximum: { gpus: 1 } } }, agents: { n1: "cpus:8;gpus:4" } });
    expect(run("shares", "cpus:1", 9, { gpuShare: 0.3 })).toHaveLength(3);
    expect(run("plain", "cpus:1", 9)).toHaveLength(5);
  });
});

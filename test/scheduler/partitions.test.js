import { describe, expect, it } from "vitest";
import { ownersOf, placesOf, setUp } from "../support/scheduler-examples.js";

const agents = { plain: "cpus:4", fast: { resources: "cpus:8", partition: "x" } };

describe("a partition", () => {
  it("runs only the asks that name it, or whose queue does", () => {
    const { run } = setUp({ agents, queues: { a: {}, b: { defaultPartition: "x" } } });
    expect(placesOf(run("1", "cpus:4", 2, { queue: "a" }))).toBe("plain");
    expect(placesOf(run("2", "cpus:4", 1, { queue: "a", partition: "x" }))).toBe("fast");
    expect(placesOf(run("3", "cpus:4", 2, { queue: "b" }))).toBe("fast");
  });

  it("has sizes of its own, and none for a queue that may not use it", () => {
    const queues = {
      a: { partitions: { x: { weight: 3, maximum: 75 } } },
      b: {},
      c: { weight: 2, accessiblePartitions: [] },
    };
    const { sizes } = setUp({ agents, queues });
    expect(sizes("guarantee")).toEqual({ a: "cpus:1", b: "cpus:1", c: "cpus:2" });
    expect(sizes("guarantee", "x")).toEqual({ a: "cpus:6", b: "cpus:2", c: "" });
    expect([sizes("maximum").a, sizes("maximum", "x").a]).toEqual(["cpus:4", "cpus:6"]);
  });
});

describe("a shared partition", () => {
  it("lends what its own asks leave, once the unlabelled agents are full", () => {
    const { scheduler, submit } = setUp({ agents, sharedPartitions: ["x"] });
    submit("guest", "cpus:4", 3);
    submit("owner", "cpus:4", 1, { partition: "x" });
    const { placed } = scheduler.schedule();
    expect([ownersOf(placed), placesOf(placed)]).toEqual(["guest owner guest", "plain fast fast"]);
  });

  it("does not let endless small borrowers starve a gang of its own", () => {
    const { scheduler, run, releaseAll, served } = setUp({ agents: { fast: agents.fast }, sharedPartitions: ["x"] });
    const [first, second] = run("guest", "cpus:4", 1000);
    scheduler.submit({ id: "owner", asks: [{ resources: "cpus:4", count: 2, gang: true, partition: "x" }] });
    releaseAll([first]);
    expect(served()).toBe("");
    releaseAll([second]);
    expect(served()).toBe("owner owner");
  });

  it("lends nothing to a master", () => {
    const { run, codes } = setUp({ agents, sharedPartitions: ["x"] });
    expect(run("app", "cpus:6", 1, { master: true })).toEqual([]);
    expect(codes("app")).toEqual(["NEVER_FITS_AGENT"]);
  });

  it("keeps an ask that fits only there from being called hopeless", () => {
    const { submit, served, codes } = setUp({ agents, sharedPartitions: ["x"] });
    submit("app", "cpus:6", 2);
    expect(codes("app")).toEqual([]);
    expect(served()).toBe("app");
    expect(codes("app")).toEqual(["NOT_ENOUGH_FREE"]);
  });

  it("loses borrowed containers first", () => {
    const { run, submit, scheduler } = setUp({
      agents,
      sharedPartitions: ["x"],
      queues: { a: {}, b: {} },
      preemption: true,
    });
    run("guest", "cpus:4", 2, { queue: "a" });
    run("owner", "cpus:4", 1, { queue: "a", partition: "x" });
    submit("needy", "cpus:4", 1, { queue: "b", partition: "x" });
    expect(scheduler.schedule().marked).toMatchObject([{ applicationId: "guest", agentId: "fast" }]);
  });
});

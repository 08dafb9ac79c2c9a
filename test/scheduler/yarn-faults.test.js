import { hadoopOptions } from "fairlot";
import { describe, expect, it } from "vitest";
import { withCode } from "../support/examples.js";
import { alike, ownersOf, placesOf, setUp } from "../support/scheduler-examples.js";

const CALCULATORS = ["exact", "memory", "dominant"];
const DRIVERS = {
  schedule: (scheduler) => [scheduler.schedule()],
  heartbeat: (scheduler) => scheduler.agents().map(({ id }) => scheduler.heartbeat(id)),
};
const WAYS = CALCULATORS.flatMap((calculator) => Object.keys(DRIVERS).map((driver) => [calculator, driver]));
const decide = (scheduler, driver, field) => DRIVERS[driver](scheduler).flatMap((decisions) => decisions[field]);
const properties = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [`yarn.scheduler.capacity.root.${key}`, value]));

describe.each(WAYS)("with the %s calculator and %s", (calculator, driver) => {
  it("a 1% queue on an idle cluster is not preempted, even while it waits for more", () => {
    const { scheduler, submit, clock } = setUp({
      ...{ calculator, preemption: { graceSeconds: 0 }, minimumAllocation: "cpus:1;mem:1024" },
      queues: { tiny: { capacity: 1 }, rest: { capacity: 99 } },
      agents: alike(3, "cpus:16;mem:56GiB"),
    });
    submit("app", "cpus:1;mem:4GiB", 100, { queue: "tiny" });
    submit("other", "cpus:1;mem:4GiB", 1, { queue: "rest" });
    for (; clock.nowMs < 60_000; clock.nowMs += 3000) expect(decide(scheduler, driver, "marked")).toEqual([]);
    expect(scheduler.containers()).toHaveLength(42);
  });

  it.each([1, 10])("a queue that holds 90 of 99 GiB is refused 10 more, with %i cores for each", (cpus) => {
    const queues = { a: { maximum: { mem: "99GiB" } } };
    const { scheduler, submit, reasons } = setUp({ calculator, queues, agents: { n1: "cpus:120;mem:1000GiB" } });
    submit("app", { cpus, mem: "10GiB" }, 10);
    expect(decide(scheduler, driver, "placed")).toHaveLength(9);
    expect(decide(scheduler, driver, "placed")).toEqual([]);
    expect(reasons("app")).toEqual([
      'QUEUE_AT_MAXIMUM: queue "root.a" holds mem:92160 of its maximum of mem:101376, and ask "default" needs mem:10240 more',
    ]);
  });

  it("a queue that is full in a small partition leaves the rest to others", () => {
    const agents = { large: "cpus:1000;mem:1000", small: { resources: "cpus:10;mem:100", partition: "x" } };
    const { scheduler, submit, used } = setUp({ calculator, agents, queues: { a: { weight: 9, maximum: 50 }, b: {} } });
    for (const queue of ["a", "b"]) submit(queue, "cpus:1;mem:10", queue === "a" ? 9 : 4, { queue, partition: "x" });
    decide(scheduler, driver, "placed");
    expect([used("a"), used("b")]).toEqual([5, 4]);
    const [root] = scheduler.heartbeat("small", { activities: true }).activities;
    expect(JSON.stringify(root.children.find(({ name }) => name === "root.a"))).toContain("QUEUE_AT_MAXIMUM");
  });

  it("a queue that borrows a shared partition stays within its maximum there (YARN-11828)", () => {
    const { scheduler, submit, codes } = setUp({
      ...{ calculator, sharedPartitions: ["x"] },
      queues: { a: { partitions: { x: { maximum: 30 } } }, b: {} },
      agents: { plain: "cpus:2;mem:20", lender: { resources: "cpus:10;mem:100", partition: "x" } },
    });
    submit("guest", "cpus:1;mem:10", 99, { queue: "a" });
    // A heartbeat lends only after the unlabelled agents have had their chances.
    for (let round = 0; round < 20; round++) decide(scheduler, driver, "placed");
    expect(placesOf(scheduler.containers())).toBe("plain plain lender lender lender");
    expect(codes("guest")).toContain("QUEUE_AT_MAXIMUM");
  });

  it("a master beyond the limit runs if it is the first, and is told the numbers if it is not", () => {
    const { scheduler, submit, reasons } = setUp({
      calculator,
      queues: { a: { maxMasterPercent: 10 } },
      agents: { n1: "mem:10GiB" },
    });
    for (const id of ["first", "second"]) submit(id, "mem:2GiB", 1, { master: true });
    expect(ownersOf(decide(scheduler, driver, "placed"))).toBe("first");
    expect(reasons("second")).toEqual([
      'MASTER_LIMIT: its master needs mem:2048, but the masters of queue "root.a" may have mem:1024 and have mem:2048; it waits for one to finish',
    ]);
    scheduler.finish("first");
    expect(ownersOf(decide(scheduler, driver, "placed"))).toBe("second");
  });

  it("a user at their limit is told the numbers", () => {
    const { scheduler, submit, reasons } = setUp({
      calculator,
      queues: { a: { userLimitFactor: 0.5 } },
      agents: { n1: "mem:100" },
    });
    submit("app", "mem:10", 9, { user: "ada" });
    decide(scheduler, driver, "placed");
    const held = calculator === "exact" ? 50 : 60;
    expect(reasons("app")).toEqual([
      `USER_AT_LIMIT: user "ada" holds mem:${held} in queue "root.a", where their limit is mem:50, and ask "default" needs mem:10 more`,
    ]);
  });
});

describe("asks for several cores", () => {
  it.each([
    ["memory", 2, ["CPUS_NOT_COUNTED"]],
    ["memory", 1, []],
    ["dominant", 2, []],
  ])("under the %s calculator, with %i cores, warn of %o once", async (calculator, cpus, codes) => {
    const { submit, warnings } = setUp({ calculator });
    for (const id of ["first", "second"]) submit(id, { cpus, mem: 1 });
    await Promise.resolve();
    expect(warnings.map(({ code }) => code)).toEqual(codes);
  });

  it("warn also when they come later, through ask", async () => {
    const { scheduler, warnings } = setUp({ calculator: "memory" });
    scheduler.submit({ id: "app" });
    scheduler.ask("app", [{ resources: "cpus:4;mem:1" }]);
    await Promise.resolve();
    expect(warnings[0].message).toMatch(/application "app" asks for several cores.*calculator: "dominant"/);
  });
});

describe("a label capacity of -1", () => {
  const valid = { queues: "a", "a.capacity": 100, "a.accessible-node-labels.x.capacity": 100 };

  it("is ignored on root", () => {
    const options = hadoopOptions(properties({ ...valid, "accessible-node-labels.x.capacity": -1 }), {
      onWarning() {},
    });
    expect(options.warnings).toEqual([withCode("IGNORED_PROPERTY")]);
    const { sizes } = setUp({ ...options, agents: { n1: { resources: "cpus:8;mem:8192", partition: "x" } } });
    expect(sizes("guarantee", "x")).toEqual({ a: "cpus:8;mem:8192" });
  });

  it("is refused elsewhere, by the property's name", () => {
    const load = () => hadoopOptions(properties({ ...valid, "a.accessible-node-labels.x.capacity": -1 }));
    expect(load).toThrow(withCode("INVALID_CONFIGURATION"));
    expect(load).toThrow("yarn.scheduler.capacity.root.a.accessible-node-labels.x.capacity");
  });
});

import { createScheduler, createSchedulerSync } from "fairlot";
import { describe, expect, it, onTestFinished } from "vitest";
import { withCode } from "../support/examples.js";
import { ownersOf, setUp } from "../support/scheduler-examples.js";
import { stateOf } from "../support/scheduler-scripts/state.js";

const agents = { n1: "cpus:12" };
const queues = { paid: { template: {} } };
const inPaid = (name) => ({ queue: ["paid", name] });
const madeIn = (scheduler) => (stateOf(scheduler).madeLeaves ?? []).map(({ queue }) => queue);

describe("a template", () => {
  it("makes a leaf on first use, which shares by weight with its named siblings, and goes when idle", () => {
    const paid = { queues: { vip: { weight: 2 } }, template: { maximum: { cpus: 5 } } };
    const { scheduler, submit, sizes } = setUp({ agents, queues: { paid } });
    expect(sizes("guarantee")).toEqual({ paid: "cpus:12", "paid.vip": "cpus:12" });
    submit("a", "cpus:1", 9, inPaid("a"));
    submit("b", "cpus:1", 0, { queue: "paid.b" });
    expect(sizes("guarantee")).toMatchObject({ "paid.vip": "cpus:6", "paid.a": "cpus:3", "paid.b": "cpus:3" });
    expect(scheduler.schedule().placed).toHaveLength(5);
    scheduler.finish("b");
    expect(sizes("guarantee")).toEqual({ paid: "cpus:12", "paid.vip": "cpus:8", "paid.a": "cpus:4" });
    expect(scheduler.settings().queues).toEqual({ paid });
  });

  it("makes nothing for a call that is refused, nor at any other depth", () => {
    const { scheduler, submit } = setUp({ queues: { paid: { template: { maximumAllocation: { cpus: 1 } } } } });
    expect(() => submit("a", "cpus:2", 1, inPaid("a"))).toThrow(withCode("INVALID_RESOURCES"));
    expect(() => submit("a", "cpus:1", 1, { queue: "paid" })).toThrow(withCode("INVALID_QUEUE"));
    for (const queue of ["paid.acme.com", "paid.", "a", undefined]) {
      expect(() => submit("a", "cpus:1", 1, { queue })).toThrow(/choose from any name below "root.paid"/);
    }
    expect(() => submit("a", "cpus:1", 1, { queue: "paid.acme.com" })).toThrow("a name that has dots in an array");
    expect(madeIn(scheduler)).toEqual([]);
  });

  it("may promise a resource that no agent has, also before it has leaves", () => {
    const options = { agents, calculator: "dominant", queues: { paid: { template: { capacity: { gpus: 1 } } } } };
    const { scheduler, run } = setUp(options);
    expect(scheduler.schedule().placed).toEqual([]);
    expect(run("a", "cpus:1", 1, inPaid("a"))).toHaveLength(1);
  });

  it("serves equal leaves in turn", () => {
    const { scheduler, submit, releaseAll } = setUp({ agents: { n1: "cpus:1" }, queues });
    for (const name of "abc") submit(name, "cpus:1", 9, inPaid(name));
    const served = Array.from({ length: 6 }, () => {
      const { placed } = scheduler.schedule();
      releaseAll(placed);
      return ownersOf(placed);
    });
    expect(served.join("")).toBe("abcabc");
  });

  it("keeps the usage of a leaf that goes idle for an instant, until it has worn off", () => {
    const { scheduler, run, submit, served, scheduleAt, sizes } = setUp({ agents, queues });
    run("hog", "cpus:12", 1, inPaid("hog"));
    submit("other", "cpus:12", 1, inPaid("other"));
    scheduleAt(3600);
    scheduler.finish("hog");
    expect(sizes("guarantee")).toEqual({ paid: "cpus:12", "paid.other": "cpus:12" });
    expect(madeIn(scheduler)).toContain("root.paid.hog");

    scheduler.finish("other");
    submit("hog", "cpus:12", 1, inPaid("hog"));
    submit("other", "cpus:12", 1, inPaid("other"));
    expect(served()).toBe("other");
    for (const id of ["hog", "other"]) scheduler.finish(id);
    for (let week = 1; week <= 20; week++) scheduleAt(week * 7 * 86_400);
    expect(madeIn(scheduler)).toEqual([]);
  });

  it("keeps the usage of the 4,096 leaves that went idle last", () => {
    const { scheduler, submit, scheduleAt } = setUp({
      agents: { n1: "cpus:4100" },
      queues,
      create: createSchedulerSync,
    });
    for (let i = 0; i <= 4100; i++) submit(`${i}`, "cpus:1", 1, inPaid(`t${i}`));
    for (const seconds of [0, 60]) scheduleAt(seconds);
    for (let i = 0; i <= 4100; i++) scheduler.finish(`${i}`);
    scheduleAt(120);
    expect(madeIn(scheduler)).toEqual(Array.from({ length: 4096 }, (_, i) => `root.paid.t${i + 4}`));
  });

  it("gives its leaves a guarantee however many they are, and counts them to ten binary digits", () => {
    const paid = { queues: { vip: { weight: 3 } }, template: {} };
    const options = { agents: { n1: "gpus:1;mem:20510" }, queues: { paid }, create: createSchedulerSync };
    const { submit, served, sizes } = setUp(options);
    for (let i = 0; i < 2045; i++) submit(`t${i}`, "gpus:0;mem:1000", 1, inPaid(`t${i}`));
    submit("vip", "mem:1000", 99, { queue: "vip" });
    for (let i = 2045; i < 2047; i++) submit(`t${i}`, "mem:1000", 1, inPaid(`t${i}`));
    expect(sizes("guarantee")).toMatchObject({ "paid.t0": "mem:10" });
    expect(served().match(/vip/g)).toHaveLength(1);
  });

  it("has its leaves share their parent's part of maxApplications", () => {
    const { scheduler, submit } = setUp({ maxApplications: 4, queues: { ...queues, other: {} } });
    for (const name of "ab") submit(name, "cpus:1", 1, inPaid(name));
    expect(() => submit("c", "cpus:1", 1, inPaid("c"))).toThrow(/"root.paid" is at its limit of 2/);
    scheduler.updateApplication("b", inPaid("c"));
    expect(madeIn(scheduler)).toEqual(["root.paid.a", "root.paid.c"]);
  });

  it("keeps its busy leaves through configure, and cannot go while it has any", () => {
    const { scheduler, run, sizes } = setUp({ agents, queues });
    run("a", "cpus:1", 2, inPaid("a"));
    scheduler.configure({ queues: { paid: { template: { maximum: 50 } } } });
    expect(sizes("maximum")["paid.a"]).toBe("cpus:6");
    expect(() => scheduler.configure({ queues: { paid: {} } })).toThrow(withCode("QUEUE_BUSY"));
    scheduler.setQueue(["paid", "a"], { maximum: 25 });
    expect([sizes("maximum")["paid.a"], sizes("used")["paid.a"]]).toEqual(["cpus:3", "cpus:2"]);
  });
});

describe("a name in an array", () => {
  const names = ["acme.com", ".", "a..b", "a\\", "a\\.", "a\\\\.b\\c", "root", "__proto__"];

  it.each(names)("may be %s, and its path is accepted back", (name) => {
    const { scheduler, submit } = setUp({ queues: { [name]: { template: {} }, plain: {} } });
    submit("a", "cpus:1", 1, { queue: ["root", name, name] });
    const { queue } = scheduler.application("a");
    submit("b", "cpus:1", 1, { queue });
    const parent = scheduler.queueTree().children.find(({ path }) => path !== "root.plain");
    expect(parent.children).toMatchObject([{ path: queue, applications: { active: 2 } }]);
    scheduler.setQueue(queue, { weight: 2 });
    expect(Object.entries(scheduler.settings().queues[name].queues)).toEqual([[name, { weight: 2 }]]);
    const restored = createSchedulerSync({ restore: scheduler.snapshot() });
    expect(restored.application("b").queue).toBe(queue);
  });

  it("is shown with its dots escaped, and its backslashes as they are", () => {
    const { submit, sizes } = setUp({ queues });
    for (const name of ["acme.com", "CORP\\ada"]) submit(name, "cpus:1", 1, inPaid(name));
    expect(Object.keys(sizes("used"))).toEqual(["paid", "paid.acme\\..com", "paid.CORP\\ada"]);
  });

  it.each([[[]], [["paid", ""]], [["paid", 7]], [{}]])("cannot be %j", (queue) => {
    expect(() => setUp({ queues }).submit("a", "cpus:1", 1, { queue })).toThrow(withCode("INVALID_ARGUMENT"));
  });
});

it("a worker takes these calls in order, awaited or not", async () => {
  const scheduler = await createScheduler({ queues });
  onTestFinished(() => scheduler.close());
  const outcomes = await Promise.allSettled([
    scheduler.setQueue("free", { template: {}, order: "fair" }),
    scheduler.submit({ id: "a", queue: ["free", "acme.com"] }),
    scheduler.removeQueue("free"),
    scheduler.setQueue("other", { capacity: 10 }),
    scheduler.updateApplication("a", inPaid("acme.com")),
    scheduler.settings(),
    scheduler.removeQueue("free"),
    scheduler.settings(),
  ]);
  expect(outcomes.map(({ reason, value }) => reason?.code ?? (value && Object.keys(value.queues).join()))).toEqual([
    ...[undefined, undefined, "QUEUE_BUSY", "INVALID_QUEUE", undefined, "paid,free", undefined, "paid"],
  ]);
});

it("a forecast sees a user's limit rise as another made leaf goes", () => {
  const scheduler = createSchedulerSync({ clock: () => 0, queues: { paid: { template: { userLimitFactor: 1 } } } });
  scheduler.addAgent({ id: "node", resources: "cpus:4" });
  scheduler.submit({ id: "short", ...inPaid("a"), asks: [{ resources: "cpus:1", estimateSeconds: 60 }] });
  scheduler.submit({ id: "wide", ...inPaid("b"), asks: [{ resources: "cpus:4" }] });
  expect(scheduler.explain("wide")).toMatchObject([{ code: "NEVER_FITS_USER_LIMIT" }]);
  expect(scheduler.forecast("wide")).toEqual({ startsAt: 60_000, agentIds: ["node"], preempts: [] });
});

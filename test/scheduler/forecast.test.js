import { describe, expect, onTestFinished, test } from "vitest";
import { createScheduler, createSchedulerSync } from "../../dist/index.js";
import { alike, idsOf, setUp } from "../support/scheduler-examples.js";

const codesOf = ({ reasons }) => reasons.map(({ code }) => code);
const wanting = (resources, ask, rest) => ({ asks: [{ resources, ...ask }], ...rest });

describe("a start", () => {
  test("of a gang is when enough has ended, and names each agent once", () => {
    const { scheduler, run, submit } = setUp({ agents: alike(2, "cpus:4") });
    run("short", "cpus:4", 1, { estimateSeconds: 10 });
    run("long", "cpus:4", 1, { estimateSeconds: 50 });
    submit("gang", "cpus:2", 4, { gang: true });
    expect(scheduler.forecast("gang")).toEqual({ startsAt: 50_000, agentIds: ["n1", "n2"], preempts: [] });
  });

  test("of an application that runs is its next, or is past if it wants no more", () => {
    const { scheduler, run, clock } = setUp({ agents: { n1: "cpus:2" } });
    clock.nowMs = 1000;
    run("whole", "cpus:1", 1);
    run("part", "cpus:1", 2, { estimateSeconds: 30 });
    clock.nowMs = 5000;
    expect(scheduler.forecast("whole")).toEqual({ startsAt: 1000, agentIds: ["n1"], preempts: [] });
    expect(scheduler.forecast("part").startsAt).toBe(31_000);
  });

  test("is now behind a container that is past its estimate", () => {
    const { scheduler, run, clock } = setUp({ agents: { n1: "cpus:1" } });
    run("late", "cpus:1", 1, { estimateSeconds: 10 });
    clock.nowMs = 99_000;
    expect(scheduler.forecast(wanting("cpus:1")).startsAt).toBe(99_000);
  });

  test("is by the caller's clock after a restore", () => {
    const { scheduler, run } = setUp({ agents: { n1: "cpus:1" } });
    run("first", "cpus:1", 1, { estimateSeconds: 10 });
    const restored = createSchedulerSync({ restore: scheduler.snapshot(), clock: () => 500_000 });
    expect(restored.forecast(wanting("cpus:1")).startsAt).toBe(510_000);
  });

  test("names the victims, also of what starts after the first container", () => {
    const options = { queues: { a: {}, b: {} }, preemption: { graceSeconds: 15 } };
    const { scheduler, run } = setUp({ agents: { n1: "cpus:4" }, ...options });
    const borrowed = run("borrower", "cpus:1", 3, { queue: "a" });
    const whole = scheduler.forecast(wanting("cpus:2", {}, { queue: "b" }));
    expect(whole).toEqual({ startsAt: 15_000, agentIds: ["n1"], preempts: [borrowed[2]] });
    const parts = scheduler.forecast(wanting("cpus:1", { count: 2 }, { queue: "b" }));
    expect([parts.startsAt, idsOf(parts.preempts)]).toEqual([0, [borrowed[2].id]]);
  });

  test("comes after a master without an estimate has ended with its work", () => {
    const { scheduler } = setUp({ agents: { n1: "cpus:2" } });
    const master = { id: "master", master: true, resources: "cpus:1" };
    scheduler.submit({ id: "driven", asks: [master, { resources: "cpus:1", count: 2, estimateSeconds: 10 }] });
    scheduler.schedule();
    expect(scheduler.forecast(wanting("cpus:2")).startsAt).toBe(20_000);
  });
});

describe("without a start, the reasons say", () => {
  test("that what is in the way has no estimate, only if that is why", () => {
    const queues = { free: {}, single: { maxActiveApplications: 1 }, idle: { maxActiveApplications: 1 } };
    const { scheduler, run } = setUp({ agents: { n1: "cpus:4", n2: "cpus:8" }, queues });
    scheduler.deactivateAgent("n2");
    run("endless", "cpus:3", 1, { queue: "single" });
    scheduler.submit({ id: "idle", queue: "idle" });
    const codes = (queue, ...ask) => codesOf(scheduler.forecast({ ...wanting(...ask), queue }));
    expect(codes("free", "cpus:2")[0]).toBe("NO_ESTIMATE");
    expect(codes("single", "cpus:1")).toEqual(["NO_ESTIMATE", "ACTIVE_LIMIT"]);
    expect(codes("idle", "cpus:1")).toEqual(["ACTIVE_LIMIT"]);
    expect(codes("free", "cpus:64")).toEqual([expect.stringMatching(/^NEVER_FITS/)]);
    expect(codes("free", "cpus:8")).not.toContain("NO_ESTIMATE");
    expect(codes("free", "cpus:1", { count: 6, gang: true })).not.toContain("NO_ESTIMATE");
    expect(codesOf(scheduler.forecast("idle"))).toEqual(["NOTHING_WANTED"]);
  });

  test("how far it has looked, behind work that is too much to play", () => {
    const { scheduler, run } = setUp({ agents: { n1: "cpus:1000" }, create: createSchedulerSync });
    run("stream", "cpus:1", 2 ** 31 - 1, { estimateSeconds: 1 });
    const [first, second] = scheduler.forecast(wanting("cpus:1")).reasons;
    expect([first.code, second.code]).toEqual(["TOO_FAR_AHEAD", "NOT_ENOUGH_FREE"]);
    expect(first.seconds).toBeGreaterThan(900);
    expect(codesOf(scheduler.forecast(wanting("gpus:1")))).toEqual([expect.stringMatching(/^NEVER_FITS/)]);
  });
});

describe.each([
  ["in the calling thread", createSchedulerSync],
  ["on a worker", createScheduler],
])("%s", (_, create) => {
  async function busy(options) {
    const warnings = [];
    const scheduler = await create({ clock: () => 0, onWarning: (each) => warnings.push(each.code), ...options });
    onTestFinished(() => scheduler.close());
    await scheduler.addAgent({ id: "n1", resources: "cpus:2;mem:1024" });
    await scheduler.submit({ id: "first", ...wanting("cpus:1;mem:1024", { estimateSeconds: 10 }) });
    await scheduler.schedule();
    return { scheduler, warnings };
  }

  test("a forecast leaves no trace", async () => {
    const { scheduler, warnings } = await busy({ calculator: "memory" });
    const stateOf = async () => [await scheduler.snapshot(), await scheduler.metrics()];
    const before = await stateOf();
    const second = { id: "second", user: "new", ...wanting("cpus:2;mem:1024") };
    expect((await scheduler.forecast(second)).startsAt).toBe(10_000);
    await scheduler.forecast(
      wanting("tapes:1", { partition: "new", constraints: [[{ attribute: "a", equals: "b" }]] }),
    );
    await scheduler.forecast("first");
    expect(await stateOf()).toEqual(before);
    expect(warnings).toEqual([]);

    await scheduler.finish("first");
    await scheduler.submit(second);
    expect((await scheduler.schedule()).placed).toMatchObject([{ id: 2, applicationId: "second" }]);
    expect(warnings).toEqual(["CPUS_NOT_COUNTED"]);
  });

  test("a forecast has its place among calls that are not awaited", async () => {
    const { scheduler } = await busy();
    const second = { id: "second", ...wanting("mem:1024", { estimateSeconds: 5 }) };
    const outcomes = await Promise.all([
      ...[scheduler.forecast(second), scheduler.submit(second), scheduler.forecast(wanting("mem:1024"))],
      ...[scheduler.finish("first"), scheduler.forecast("second")],
    ]);
    expect([0, 2, 4].map((at) => outcomes[at].startsAt)).toEqual([10_000, 15_000, 0]);
  });

  test("a bad submission gets the error of submit", async () => {
    const { scheduler } = await busy({ queues: { default: {}, shut: { stopped: true } }, maximumAllocation: "cpus:2" });
    const errorOf = async (call, argument) => {
      const { code, message, path } = await (async () => call(argument))().catch((error) => error);
      return { code, message, path };
    };
    const flaws = [{ id: "first" }, { queue: "none" }, { queue: "shut" }, { asks: 1 }, { user: "" }, wanting("cpus:3")];
    for (const flaw of flaws) {
      const error = await errorOf(scheduler.forecast, { id: "new", ...flaw });
      expect(error).toEqual({ ...(await errorOf(scheduler.submit, { id: "new", ...flaw })), code: expect.any(String) });
    }
    expect((await errorOf(scheduler.forecast, "new")).code).toBe("UNKNOWN_APPLICATION");
    for (const bad of [undefined, null, 7, [], ""])
      expect((await errorOf(scheduler.forecast, bad)).code).toBe("INVALID_ARGUMENT");
    expect((await scheduler.forecast("first")).startsAt).toBe(0);
  });
});
